#pragma once

#include "model/door/vetting.hpp"
#include "model/runs/change.hpp"

namespace deflake {

enum class FindingState {
  found,         // By this run.
  standing,      // From an earlier run of the change.
  cleared,       // This push has passed enough repeats.
  waived,        // By a maintainer.
  flaky_before,  // The change is not at fault.
  undecided,     // The change did not touch the test, and nothing tells whether it was flaky before.
};
constexpr auto names_of(FindingState /*unused*/) {
  return std::to_array<std::string_view>({"found", "standing", "cleared", "waived", "flaky_before", "undecided"});
}

// A test that the door has seen to be flaky on a change, as one run of that change stands to it.
struct DoorFinding {
  Test test;
  RunId run;
  FindingState state = FindingState::found;
  Suspicion why = Suspicion::flaked;
  std::string found_on;  // The push.
  std::int64_t failures = 0;
  std::int64_t attempts = 0;
  std::int64_t passes = 0;         // Of the run's own push, in a row.
  std::int64_t passes_needed = 0;  // 0 where no number would clear it, as on the push that it was found on.
  std::int64_t trunk_runs = 0;
  std::int64_t trunk_failures = 0;
  std::string reason;
  std::string message;
  std::string command;

  bool blocks() const { return state == FindingState::found || state == FindingState::standing; }
};

// It is among the problems of a run that a finding blocks, so that `ok` still means "no problem".
constexpr std::string_view stopped_at_the_door = "This change brings a flaky test";

// A maintainer lets a change through with its findings, or with those of one test.
struct WaiveRequest {
  Change change;
  std::optional<TestId> test;
  std::string reason;
};

}  // namespace deflake
