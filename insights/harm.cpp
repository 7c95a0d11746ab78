#include "insights/harm.hpp"

#include "detectors/flakes/flakes.hpp"

namespace deflake::insights {
namespace {

// A repeat of one test alone holds up nobody.
bool does_harm(const Failure& failure, bool flaky, bool isolated) {
  return flaky && !failure.is_machines_fault() && !isolated;
}

// The runner would have gone red by itself, or did.
bool saves_build(const JudgedFailure& judged, const Run& run) {
  return run.ok && !run.isolated && judged.judgement.excused && judged.judgement.cause != Cause::unstable &&
         (run.exit_code.value_or(0) != 0 || passes_in(judged.failure.attempts) == 0);
}

// The test passed only when its job ran once more on the commit. Had that run come first, it would have been the
// excuse.
bool made_job_run_again(const JudgedFailure& judged) {
  const auto& failure = judged.failure;
  return failure.flakiness == Flakiness::flaky && failure.passed_in_suite && passes_in(failure.attempts) == 0 &&
         judged.judgement.cause != Cause::flaky;
}

}  // namespace

Harm harm_of_losing(const Run& run) { return {0, run.ok ? 0 : 1, run.duration_ms, run.ok ? 1 : 0}; }

RunTotals totals_of(const RunAnswer& answer) {
  const auto& run = answer.run;
  RunTotals totals{{day_of(run.time), run.platform, {.runs = 1, .failed_runs = run.ok ? 0 : 1, .results = run.counts}}};
  auto& activity = totals.platform.activity;
  std::set<std::size_t> culprits;
  bool lost_anyway = !run.ok && (!answer.problems.empty() || run.unnamed_failures > 0);
  for (const auto& judged : answer.failures) {
    const auto& failure = judged.failure;
    if (!failure.reliable) continue;
    const bool harms = does_harm(failure, detectors::is_flaky(failure.flakiness, judged.judgement.cause), run.isolated);
    const bool blocks = !judged.judgement.excused && !run.ok;
    lost_anyway |= blocks && !harms;
    if (saves_build(judged, run)) activity.builds_saved = 1;
    if (failure.incident) continue;

    if (totals.tests.empty() || totals.tests.back().test != failure.test)
      totals.tests.push_back({day_of(run.time), failure.test, run.platform, {}, run.time});
    auto& test = totals.tests.back();
    ++test.failures;
    if (!harms) continue;
    for (auto* harm : {&activity.harm, &test.harm}) *harm += {1, 0, failure.duration_ms};
    if (run.ok ? made_job_run_again(judged) : blocks) culprits.insert(totals.tests.size() - 1);
  }
  if (lost_anyway || culprits.empty()) return totals;
  activity.harm += harm_of_losing(run);
  for (const auto index : culprits) totals.tests[index].harm += harm_of_losing(run);
  return totals;
}

RunTotals change_between(const RunTotals& before, const RunTotals& after) {
  const auto& [day, platform, was] = before.platform;
  const auto& now = after.platform.activity;
  RunTotals change{{day, platform, {.builds_saved = now.builds_saved - was.builds_saved, .harm = now.harm}}};
  change.platform.activity.harm += was.harm * -1;
  std::map<TestId, TestDay> tests;
  for (const auto& test : after.tests) tests[test.test] = test;
  for (const auto& test : before.tests) {
    auto& row = tests.try_emplace(test.test, TestDay{day, test.test, platform, {}, test.last_failure}).first->second;
    row.harm += test.harm * -1;
    row.failures -= test.failures;
  }
  for (auto& [id, row] : tests) {
    if (row.failures != 0 || row.harm != Harm{}) change.tests.push_back(std::move(row));
  }
  return change;
}

bool may_have_lost_its_job(const PastFailure& past) {
  return does_harm(past.failure, past.flaky, past.isolated) &&
         (past.run_ok ? past.failure.passed_in_suite && passes_in(past.failure.attempts) == 0 : !past.excused);
}

}  // namespace deflake::insights
