#pragma once

#include "model/insights/harm.hpp"
#include "model/runs/by_test.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Each of these does a bounded amount of work. Those that change something return whether they did.

// The first of the project's last so many days with runs, if it has had more.
std::optional<Day> first_of_last_days(Transaction& db, std::int64_t days);

// Whether the oldest run that still has its detail ran before this time.
bool has_run_before(Transaction& db, TimePoint time);
// Takes the detail of runs in the order of their ids, for as long as they ran before this time. Flaky and doubtful
// failures stay, with their runs, as do the runs of incidents and decisions.
bool expire_runs(Transaction& db, TimePoint before);

bool has_totals_before(Transaction& db, Day day);
bool expire_totals(Transaction& db, Day before);

// Which tests are still in use, by id. It is built a little at a time.
struct TestCensus {
  ProjectId project;
  TestId end;  // It is of the tests before this one.
  ByTest<bool> used;
  TestSetId last_set;           // The sets up to this one are counted.
  std::optional<Day> last_day;  // Likewise the daily totals.
  TestId last_swept;
};
// Returns false when all that is stored now has been counted.
bool count_used_tests(Transaction& db, TestCensus& census);
// Looks at the next few tests, and moves the census up to the first that is unused, if any is.
bool finds_unused_test(Transaction& db, TestCensus& census);
// Drops those of the next few that nothing uses. The census must be complete within this transaction.
void drop_unused_tests(Transaction& db, TestCensus& census);

}  // namespace deflake::storage
