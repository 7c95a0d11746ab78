#pragma once

#include <utility>

#include "detectors/flakes/flakes.hpp"
#include "model/flakes/past_failure.hpp"

namespace deflake::detectors {

// Comparing a new run with the others of its commit, platform and variant, at a cost that does not grow with them.

// Once a test has both passed and failed on a commit, only so many of its newest runs there are compared.
constexpr std::int64_t compared_runs = 64;

enum class Compare { nothing, newest, all };

// Adds a new result to the counts, and says which of the test's results must now be compared.
Compare count_result(CommitCounts& counts, const TestResult& result);

// The runs from `first` on are compared. Those before `first_open` only give the newer ones their context.
struct RunWindow {
  RunId first;
  RunId first_open;
};
// Leaves only the newest results, where there are too many.
RunWindow keep_newest(std::vector<TestResult>& results);

// `results` show every attempt as a pass, so a run's failure replaces its entry there.
std::vector<TestResult> with_failures(std::vector<TestResult> results, std::span<const PastFailure> failures);

struct Revision {
  std::vector<std::pair<Failure, Finding>> changes;  // Each failure as it was, with what is now known of it.
  bool settled = true;                               // No further pass can change any failure.
  bool gained = false;                               // There is a flake that was not known before.
  bool doubtful = false;
};
Revision revise(std::span<const PastFailure> failures, std::vector<TestResult> results, RunId first_open);

void apply(const Finding& finding, Failure& failure);

}  // namespace deflake::detectors
