#pragma once

#include <utility>

#include "model/causes/diagnosis.hpp"
#include "model/causes/recipe.hpp"
#include "model/flakes/past_failure.hpp"
#include "model/runs/platform.hpp"
#include "model/runs/test.hpp"

namespace deflake {

// A result with the facts of its commit. It has no attempts where the test was skipped.
struct PastResult {
  TestResult result;
  CommitId commit_id;
  std::string commit;
  Change change;
  std::string platform;
  std::optional<std::int64_t> duration_ms;
  bool flaky = false;  // By detectors::is_flaky.
};

// The last that applies to any of its runs.
enum class CellState { absent, skipped, passed, infrastructure, flaky, failed };
constexpr auto names_of(CellState /*unused*/) {
  return std::to_array<std::string_view>({"absent", "skipped", "passed", "infrastructure", "flaky", "failed"});
}

struct GridCell {
  CellState state = CellState::absent;
  std::int64_t passes = 0;
  std::int64_t failures = 0;
  RunId run;  // One that shows the state.
  std::optional<std::int64_t> duration_ms;
};

struct GridRow {
  std::string platform;
  std::vector<GridCell> cells;
  // These reach further back than the cells. The bounds are those of the rate's 95% interval.
  std::int64_t failures = 0;
  std::int64_t executions = 0;
  double low = 0;
  double high = 1;
  // What the rate leaves out.
  std::int64_t executions_alone = 0;
  std::int64_t failures_alone = 0;
  std::int64_t failures_on_branches = 0;  // On a commit off trunk where it never passed.
  std::int64_t failures_of_machines = 0;
};

struct GridColumn {
  std::string commit;
  Change change;
  TimePoint time;
};

struct Grid {
  std::vector<GridColumn> commits;  // The oldest first.
  std::vector<GridRow> rows;
  std::optional<CommitId> older;  // Earlier commits lie before this one.
};

struct FailureGroup {
  SignatureId signature;
  std::int64_t failures = 0;
  std::int64_t flaky = 0;
  Platforms platforms;
  PastFailure first;
  std::vector<PastFailure> examples;  // The newest few, first.
  std::optional<Sample> sample;
};

struct Onset {
  bool broken = false;  // Else it began to flake.
  std::string commit;
  std::string platform;
  TimePoint time;
  std::string last_good;  // Empty if unknown.
};

struct Companion {
  Test test;
  std::int64_t shared_runs = 0;
  std::int64_t of_runs = 0;
};

struct PlatformMismatches {
  std::string platform;
  std::vector<std::pair<TimePoint, Mismatch>> seen;  // The oldest first.
  Tolerance tolerance;
  bool helps = true;
};

struct NumericAdvice {
  std::vector<PlatformMismatches> platforms;
  Tolerance tolerance;
  bool helps = true;
  std::string only_platform;  // Where it runs on others too, which need nothing.
  std::string line;           // The assertion with that tolerance, where its library is known.
  std::string caution;        // Why the test may then mean little. It ends the advice.
  std::string advice;
};

struct HistoryQuery {
  std::string platform;
  bool trunk_only = false;
  std::optional<CommitId> before;
};

// For a person's shell, at the repository's root.
struct TestCommands {
  std::string reproduce;
  bool was_seen_to_fail = false;
  std::string note;  // Says which, in words.
  std::string diagnose;
  std::string bisect;
  std::string prove;
};

struct TestHistory {
  Grid grid;
  std::optional<Onset> onset;
  std::vector<FailureGroup> groups;
  std::vector<Companion> companions;
  std::optional<NumericAdvice> numeric;
  std::optional<Diagnosis> diagnosis;  // The newest.
  TestCommands commands;
};

}  // namespace deflake
