#pragma once

#include "model/runs/report.hpp"
#include "model/verdicts/client_list.hpp"

// How often `deflake rerun-disabled` and `deflake prove` repeat a listed test.
namespace deflake::detectors {

struct PassGoal {
  Test test;
  std::int64_t wanted = 0;
  Counts counts;
  bool missing = false;  // The command does not have it, or skips it.

  // After a failure it cannot be released today, so the time is better spent on the others.
  std::int64_t left() const {
    return missing || counts.failed > 0 ? 0 : std::max<std::int64_t>(wanted - counts.passed, 0);
  }
  bool is_met() const { return counts.failed == 0 && counts.passed >= wanted; }
};

// For each listed test, the passes that its release lacks. One that a person listed needs none, and one that has
// enough still needs some to span a day, so each gets `release_min_passes` at least.
std::vector<PassGoal> goals_for_release(const ClientList& list);

// Whether a listed test's passes count when it runs by itself. One that a person listed has nothing to count toward.
bool counts_alone(const ClientList& list, TestId test);

// In the whole command. A fix starts from none.
std::int64_t passes_to_prove_whole(const ClientList& list, TestId test);

// Counts a round's results toward the goals that are open. Those of a report with problems are worth nothing.
void count_round(std::span<PassGoal> goals, const Report& report);

// Rounds grow, so that each test gets its turn and little is lost when the time runs out.
// This is how often the next one repeats each test, or 0 where it would not end in time.
std::int64_t repeats_of_next_round(std::int64_t repeats, double seconds_taken, double seconds_left, bool can_grow);

// Whether the report's problems say only that the selection matched no test. Runners fail then, and listed tests may
// well be another command's.
bool matched_no_test(const Report& report, int exit_code, bool wrote_report);

}  // namespace deflake::detectors
