#include "client/stress.hpp"

#include <atomic>
#include <future>
#include <mutex>

#include "client/terminal.hpp"
#include "detectors/runs/headline.hpp"

namespace deflake::client {
namespace {

const detectors::TestName whole_command{"", "(the command, outside any test)"};

void add_to_rates(StressResult& result, const Invocation& invocation, const Report& report, bool broke) {
  const auto note = [&](const detectors::TestName& name, Outcome outcome, const auto& message) {
    auto& kept = result.tests[name];
    if (outcome == Outcome::failed && kept.counts.failed == 0) kept.message = message();
    kept.counts.add(outcome);
  };
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::skipped || test.replayed) continue;
    note(detectors::name_of_test(test), test.outcome, [&] { return detectors::headline_of(test.message, test.trace); });
  }
  note(whole_command, broke ? Outcome::failed : Outcome::passed, [&] {
    return report.problems.empty() ? fmt::format("Exit code {}", invocation.exit_code) : report.problems.front();
  });
  ++result.runs;
  if ((broke || report.counts.failed > 0) && result.failed_runs++ == 0) result.first_failed_output = invocation.output;
}

}  // namespace

Result<StressResult> run_stress(const TestCommand& command, const StressOptions& options) {
  if (options.jobs > 1 && !command.can_run_in_parallel()) {
    return fail(Errc::malformed,
                "with --jobs, the runs would overwrite each other's reports. Leave out --jobs, or --report");
  }
  runners::Selection selection;
  if (!options.only.name.empty()) selection = {runners::Selection::Mode::only, {options.only}};
  if (selection.is_only() && !command.selects_tests())
    return fail(Errc::malformed, "--test needs a runner that we know. Name it with --runner");
  StressResult result;
  ProgressBar progress{"run", options.count};
  std::mutex mutex;
  std::atomic<std::int64_t> begun = 0;
  const auto work = [&]() -> Result<void> {
    while (stop_signal() == 0 && begun++ < options.count) {
      const auto done = command.invoke(selection, {.background = true});
      if (!done) return fail(done.error());
      if (done->exit_code == 126 || done->exit_code == 127)
        return fail(Errc::not_found, "{}",
                    done->account.problems.empty() ? done->output : done->account.problems.front());
      if (stop_signal() != 0) break;
      const auto report = command.has_reports() ? done->read(options.run) : Report{};
      const std::scoped_lock lock{mutex};
      add_to_rates(result, *done, report, command.has_reports() ? !report.problems.empty() : done->exit_code != 0);
      progress.show(result.runs, fmt::format("{} failed", result.failed_runs));
    }
    return {};
  };
  std::vector<std::future<Result<void>>> workers;
  for (std::int64_t job = 0; job < options.jobs; ++job) workers.push_back(std::async(std::launch::async, work));
  for (auto& worker : workers) {
    if (const auto done = worker.get(); !done) return fail(done.error());
  }
  if (command.has_reports() && result.tests[whole_command].counts.failed == 0) result.tests.erase(whole_command);
  if (result.tests.empty())
    return fail(Errc::not_found, "the command ran no test{}", selection.is_only() ? " of that suite and name" : "");
  return result;
}

}  // namespace deflake::client
