#include "detectors/run_health.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "model/text.hpp"

namespace deflake::detectors {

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

std::vector<std::string> problems_of(const Run& run, const Report& report) {
  auto problems = report.problems;
  if (auto problem = exit_problem(run, report)) problems.push_back(std::move(*problem));
  if (report.unnamed_failures > 0) {
    problems.push_back(
        fmt::format("The report counts {} that it does not name", count_of(report.unnamed_failures, "failure")));
  }
  if (report.counts == Counts{} && !run.partial) {
    problems.emplace_back("No test ran. Send partial=true if tests were selected and none is normal");
  }
  return problems;
}

}  // namespace deflake::detectors
