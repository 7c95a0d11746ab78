#include "detectors/flakes/comparing.hpp"

namespace deflake::detectors {

Compare count_result(CommitCounts& counts, const TestResult& result) {
  const auto failures = failures_in(result.attempts);
  const bool had_passed = counts.passes > 0;
  // One more pass after known flakes changes only a count. A late one may split a streak.
  const bool can_matter = failures > 0 || !counts.settled || result.time <= counts.last_failure;
  counts.passes += passes_in(result.attempts);
  counts.failures += failures;
  if (result.machines_fault) counts.incident_failures += failures;
  if (failures > 0) counts.last_failure = std::max(counts.last_failure, result.time);
  return counts.passes == 0 || !can_matter ? Compare::nothing : had_passed ? Compare::newest : Compare::all;
}

RunWindow keep_newest(std::vector<TestResult>& results) {
  if (std::ssize(results) < compared_runs) return {};
  std::ranges::sort(results, std::greater{}, &TestResult::run);
  results.resize(compared_runs);
  return {results.back().run, results[compared_runs / 2].run};
}

std::vector<TestResult> with_failures(std::vector<TestResult> results, std::span<const PastFailure> failures) {
  std::set<RunId> failed;
  for (const auto& past : failures) failed.insert(past.failure.run);
  std::erase_if(results, [&](const TestResult& result) { return failed.contains(result.run); });
  for (const auto& past : failures) results.push_back(past.result());
  return results;
}

Revision revise(std::span<const PastFailure> failures, std::vector<TestResult> results, RunId first_open) {
  const auto findings = find_flakes(std::move(results));
  Revision revision;
  for (const auto& past : failures) {
    const auto& failure = past.failure;
    if (failure.run < first_open) continue;
    const auto& finding = findings.at(failure.run);
    // A parallel leg that has yet to report could still cast doubt on a failure that did not pass by itself.
    const bool exposed = !past.ci_run.empty() && passes_in(failure.attempts) == 0;
    revision.settled &= finding.flakiness == Flakiness::flaky && finding.passed_in_suite && !exposed;
    if (finding.flakiness == Flakiness::unsettled) continue;  // As it began; or its pass lies beyond the window.
    revision.gained |= finding.flakes > failure.flakes;
    revision.doubtful |= finding.flakiness == Flakiness::doubtful;
    if (finding != Finding{failure.flakiness, failure.passed_in_suite, failure.flakes})
      revision.changes.emplace_back(failure, finding);
  }
  return revision;
}

void apply(const Finding& finding, Failure& failure) {
  failure.flakiness = finding.flakiness;
  failure.passed_in_suite = finding.passed_in_suite;
  failure.flakes = finding.flakes;
}

}  // namespace deflake::detectors
