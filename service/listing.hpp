#pragma once

#include <set>
#include <vector>

#include "model/decision.hpp"
#include "model/quarantine.hpp"
#include "storage/database.hpp"

// Steps that change the disable list, inside another use case's write transaction.
namespace deflake::service {

struct Author {
  Actor actor;
  TimePoint time;
  std::optional<RunId> run;
};

// Saves a quarantine and logs the decisions that changed it. Returns them as logged.
std::vector<Decision> enact(storage::Transaction& db, Quarantine& quarantine, std::vector<Decision> decisions,
                            const Author& author);

// Disables, widens or reopens those of `tests` that have now earned it on the run's platform.
std::vector<Decision> list_flaky_tests(storage::Transaction& db, const Run& run, const std::set<TestId>& tests);

// Ends the manual entries whose `until` has come.
void expire_listings(storage::Transaction& db, TimePoint now);

ReleaseMark release_mark(const Project& project);

}  // namespace deflake::service
