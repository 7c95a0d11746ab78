#pragma once

#include "model/flakes/test_result.hpp"
#include "model/verdicts/verdict.hpp"

namespace deflake::detectors {

struct Finding {
  Flakiness flakiness = Flakiness::unsettled;
  bool passed_in_suite = false;
  std::int64_t flakes = 0;

  friend bool operator==(const Finding&, const Finding&) = default;
};

// Takes all that was seen of one test on one commit, platform and variant, in any order, and says for each run in
// which it failed whether that was a flake.
//
// A flake is an unbroken streak of failures of a test that also passed, and counts in the run where it begins.
// A pass from another job or a parallel leg may come from a configuration that nobody named as a variant, where
// the test really does behave differently. It makes a failure doubtful, and never a flake.
std::map<RunId, Finding> find_flakes(std::vector<TestResult> results);

// Whether the reports count a failure as flaky. One that is only doubtful may be another configuration's regression.
inline bool is_flaky(Flakiness flakiness, Cause cause) {
  return flakiness == Flakiness::flaky || cause == Cause::known_flake;
}

}  // namespace deflake::detectors
