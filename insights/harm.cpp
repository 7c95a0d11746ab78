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

void add_flaky_failure(Harm& harm, const Failure& failure) { harm += {1, 0, failure.duration_ms}; }

}  // namespace

RunTotals totals_of(const RunAnswer& answer) {
  const auto& run = answer.run;
  RunTotals totals{{day_of(run.time), run.platform, {.runs = 1, .failed_runs = run.ok ? 0 : 1, .results = run.counts}}};
  auto& activity = totals.platform.activity;
  const Harm failed_build{0, 1, run.duration_ms};
  bool flakes_block = false;
  bool more_blocks = !answer.problems.empty() || run.unnamed_failures > 0;
  for (const auto& judged : answer.failures) {
    const auto& failure = judged.failure;
    if (!failure.reliable) continue;
    const bool harms = does_harm(failure, detectors::is_flaky(failure.flakiness, judged.judgement.cause), run.isolated);
    const bool blocks = !judged.judgement.excused && !run.ok;
    (harms ? flakes_block : more_blocks) |= blocks;
    if (saves_build(judged, run)) activity.builds_saved = 1;
    if (failure.incident) continue;

    if (totals.tests.empty() || totals.tests.back().test != failure.test)
      totals.tests.push_back({day_of(run.time), failure.test, run.platform, {}, run.time});
    auto& test = totals.tests.back();
    ++test.failures;
    if (!harms) continue;
    add_flaky_failure(activity.harm, failure);
    add_flaky_failure(test.harm, failure);
    if (blocks && test.harm.builds_failed == 0) test.harm += failed_build;
  }
  if (flakes_block && !more_blocks) activity.harm += failed_build;
  return totals;
}

RunTotals change_between(const RunTotals& before, const RunTotals& after) {
  const auto less = [](const Harm& harm) { return Harm{-harm.flaky_failures, -harm.builds_failed, -harm.lost_ms}; };
  const auto& [day, platform, was] = before.platform;
  const auto& now = after.platform.activity;
  RunTotals change{{day, platform, {.builds_saved = now.builds_saved - was.builds_saved, .harm = now.harm}}};
  change.platform.activity.harm += less(was.harm);
  std::map<TestId, TestDay> tests;
  for (const auto& test : after.tests) tests[test.test] = test;
  for (const auto& test : before.tests) {
    auto& row = tests.try_emplace(test.test, TestDay{day, test.test, platform, {}, test.last_failure}).first->second;
    row.harm += less(test.harm);
    row.failures -= test.failures;
  }
  for (auto& [id, row] : tests) {
    if (row.failures != 0 || row.harm.flaky_failures != 0 || row.harm.builds_failed != 0 || row.harm.lost_ms != 0)
      change.tests.push_back(std::move(row));
  }
  return change;
}

Harm joint_harm(std::span<const PastFailure> failures) {
  Harm harm;
  std::set<RunId> failed;
  for (const auto& past : failures) {
    if (!does_harm(past.failure, past.flaky, past.isolated)) continue;
    add_flaky_failure(harm, past.failure);
    if (!past.excused && !past.run_ok && failed.insert(past.failure.run).second) harm += {0, 1, past.run_ms};
  }
  return harm;
}

}  // namespace deflake::insights
