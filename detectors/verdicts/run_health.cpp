#include "detectors/verdicts/run_health.hpp"

#include "detectors/statistics.hpp"

namespace deflake::detectors {
namespace {

bool is_short(std::int64_t tests, std::int64_t usual, const Settings& settings) {
  return static_cast<double>(tests) < settings.short_run_share * static_cast<double>(usual);
}

}  // namespace

std::optional<std::string> exit_problem(const Run& run, const Report& report) {
  const auto code = run.exit_code.value_or(0);
  constexpr int last_signal = 64;
  // Shells give 128 plus the signal, and Python its negative.
  if (const auto signal = code < 0 ? -code : code - 128; signal > 0 && signal <= last_signal) {
    return fmt::format("The runner died on signal {} (exit code {}), so tests may not have run", signal, code);
  }
  // From 124 on are the codes of timeout(1), the shell and Windows' exceptions.
  if (code < 0 || code >= 124) {
    return fmt::format("Exit code {} means that the runner crashed, timed out or could not start", code);
  }
  if (std::ranges::count(report.abort_codes, code) > 0) {
    return fmt::format("Exit code {} means that the runner was interrupted or could not do its work", code);
  }
  if (code != 0 && !report.explains_exit_code) {
    return fmt::format("The runner exited with code {}, which no failure in the report explains", code);
  }
  return std::nullopt;
}

std::vector<std::string> problems_of(const Run& run, const Report& report, const Settings& settings) {
  auto problems = report.problems;
  if (auto problem = exit_problem(run, report)) problems.push_back(std::move(*problem));
  if (report.unnamed_failures > settings.failure_budget.value_or(0)) {
    problems.push_back(
        fmt::format("The report counts {} that it does not name", count_of(report.unnamed_failures, "failure")));
  }
  if (report.counts == Counts{} && !run.partial) {
    problems.emplace_back("No test ran. Mark the run 'partial' if tests were selected and none is normal");
  }
  return problems;
}

Trust trust_in(const Run& run, const Report& report) {
  return {run.by.trusted, run.by.trusted && !exit_problem(run, report)};
}

std::vector<RunSize> whole_runs(std::vector<RunSize> newest, const Settings& settings) {
  std::erase_if(newest, [&](const RunSize& run) {
    return run.failed_tests > 0 && is_short(run.tests, run.usual_tests, settings);
  });
  newest.resize(std::min(newest.size(), usual_runs));
  return newest;
}

std::int64_t usual_tests(const Run& run, std::span<const RunSize> earlier) {
  if (chose_its_tests(run) || earlier.size() < 2) return 0;
  return quantile(earlier, &RunSize::tests, 0.25);  // Low, so that a suite which has shrunk is soon the usual one.
}

std::optional<std::string> short_run_problem(const Run& run, const Settings& settings) {
  constexpr std::int64_t few = 5;
  if (!is_short(run.tests, run.usual_tests, settings) || run.usual_tests - run.tests < few) return std::nullopt;
  return fmt::format(
      "The run has {}, where this job usually has {} or more, so it may have stopped at a failure. Mark it 'partial' "
      "if tests were selected",
      count_of(run.tests, "test"), run.usual_tests);
}

bool failures_are_tolerated(std::span<const JudgedFailure> failures, std::int64_t unnamed, const Settings& settings) {
  std::set<TestId> tests;
  for (const auto& judged : failures) {
    if (!judged.judgement.excused) tests.insert(judged.test.id);
  }
  return std::ssize(tests) + unnamed <= settings.failure_budget.value_or(0);
}

void conclude(RunAnswer& answer, const Settings& settings) {
  auto& run = answer.run;
  if (run.unstable_issue) {
    run.ok = true;
    answer.warnings.push_back(
        fmt::format("Issue {} calls this job unstable, so nothing in it blocks", *run.unstable_issue));
    return;
  }
  run.ok = answer.problems.empty() && failures_are_tolerated(answer.failures, run.unnamed_failures, settings);
  const auto cut_short = run.ok && !answer.failures.empty() ? short_run_problem(run, settings) : std::nullopt;
  if (!cut_short) return;
  answer.problems.push_back(*cut_short);
  run.ok = false;
}

}  // namespace deflake::detectors
