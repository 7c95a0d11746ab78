#pragma once

#include "model/door/finding.hpp"
#include "model/quarantine/decision.hpp"
#include "model/runs/failure.hpp"
#include "model/runs/run.hpp"
#include "model/verdicts/advice.hpp"

namespace deflake {

enum class Cause { disabled, new_flake, flaky, known_flake, broken_trunk, infrastructure, new_failure, unstable };
constexpr auto names_of(Cause /*unused*/) {
  return std::to_array<std::string_view>(
      {"disabled", "new_flake", "flaky", "known_flake", "broken_trunk", "infrastructure", "new", "unstable"});
}

struct Judgement {
  Cause cause = Cause::new_failure;
  bool excused = false;
  std::string reason;
  // For a known flake: after so many more attempts it will have passed, or be too persistent to be that flake. For a
  // flaky test's failure that is not excused: so many may still show it to be a flake.
  std::optional<std::int64_t> attempts_to_settle;
  std::optional<Proof> missing;  // What would have excused it.
};

struct JudgedFailure {
  Test test;
  Failure failure;
  Judgement judgement;
};

// How many failures are not shown, by their cause and whether they are excused.
using LeftOut = std::map<std::pair<Cause, bool>, std::int64_t>;

// A run as it was answered. Its verdict is `run.ok`, `problems`, `failures`, `proofs` and `findings`.
struct RunAnswer {
  Run run;
  std::vector<FileTotals> totals;
  std::vector<std::string> problems;
  std::vector<JudgedFailure> failures;
  std::vector<ProofNote> proofs;  // Those that it needed. A command that succeeded needs none.
  std::vector<Test> flaky;
  std::vector<Decision> decisions;
  std::vector<std::string> warnings;
  bool repeated = false;  // This delivery was not the first.
  LeftOut left_out;
  std::optional<Decision> voided;
  std::vector<DoorFinding> findings;
  std::optional<Leads> leads;    // In the preview of a run that goes through the door.
  std::optional<Advice> advice;  // Where a reader asks.
};

// What a request to void runs came to.
struct Voided {
  std::vector<RunId> runs;
  std::vector<Decision> decisions;
  bool dry_run = false;
};

}  // namespace deflake
