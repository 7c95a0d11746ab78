#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <mutex>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "client/evidence.hpp"
#include "client/terminal.hpp"
#include "client/test_command.hpp"
#include "detectors/runs/headline.hpp"
#include "detectors/statistics.hpp"
#include "model/runs/counts.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

const TestName whole_command{"", "(the command, outside any test)"};

struct Record {
  Counts counts;
  std::string message;  // Of its first failure.

  double rate() const { return static_cast<double>(counts.failed) / static_cast<double>(counts.total()); }
  double low() const { return counts.failed == 0 ? 0 : detectors::rate_quantile(counts.failed, counts.total(), 0.025); }
  double high() const {
    return counts.passed == 0 ? 1 : detectors::rate_quantile(counts.failed, counts.total(), 0.975);
  }
  // So many that even the lowest rate in the interval would pass them all only one time in twenty.
  std::int64_t clean_runs() const {
    return std::llround(std::max(1.0, std::ceil(std::log(0.05) / std::log1p(-low()))));
  }
};

class Stress {
 public:
  Stress(const Options& options, const TestCommand& command) : options_{options}, command_{command} {
    progress.emplace("run", options.count);
  }

  Result<void> work() {
    while (take_turn()) {
      const auto trial = command_.execute({}, Clock::time_point::max());
      if (!trial) return fail(trial.error());
      if (trial->exit_code == 126 || trial->exit_code == 127) {
        return fail(Errc::not_found, "{}", trial->problems.empty() ? trial->output : trial->problems.front());
      }
      if (stop_signal() == 0) record(*trial, command_.has_reports() ? read_trial(*trial, options_.run) : Report{});
    }
    return {};
  }

  std::map<TestName, Record> records;
  std::int64_t runs = 0;
  std::int64_t failed_runs = 0;
  std::string first_failed_output;
  std::optional<ProgressBar> progress;

 private:
  bool take_turn() {
    const std::scoped_lock lock{mutex_};
    return stop_signal() == 0 && begun_++ < options_.count;
  }

  void record(const Trial& trial, const Report& report) {
    const std::scoped_lock lock{mutex_};
    const auto note = [&](const TestName& name, Outcome outcome, const auto& message) {
      auto& kept = records[name];
      if (outcome == Outcome::failed && kept.counts.failed == 0) kept.message = message();
      kept.counts.add(outcome);
    };
    for (const auto& test : report.executions) {
      if (test.outcome == Outcome::skipped || test.replayed) continue;
      note(name_of_test(test), test.outcome, [&] { return detectors::headline_of(test.message, test.trace); });
    }
    const bool broke = command_.has_reports() ? !report.problems.empty() : trial.exit_code != 0;
    note(whole_command, broke ? Outcome::failed : Outcome::passed, [&] {
      return report.problems.empty() ? fmt::format("Exit code {}", trial.exit_code) : report.problems.front();
    });
    if ((broke || report.counts.failed > 0) && failed_runs++ == 0) first_failed_output = trial.output;
    progress->show(++runs, fmt::format("{} failed", failed_runs));
  }

  const Options& options_;
  const TestCommand& command_;
  std::mutex mutex_;
  std::int64_t begun_ = 0;
};

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

void show_json(const Stress& stress) {
  nlohmann::json tests = nlohmann::json::array();
  for (const auto& [name, record] : stress.records) {
    tests.push_back(
        {{"suite", name.first},
         {"name", name.second},
         {"executions", record.counts.total()},
         {"failures", record.counts.failed},
         {"rate", record.rate()},
         {"low", record.low()},
         {"high", record.high()},
         {"clean_runs_to_prove", record.counts.failed > 0 ? nlohmann::json(record.clean_runs()) : nlohmann::json{}},
         {"message", record.message}});
  }
  say_json(json_text(nlohmann::json{{"runs", stress.runs}, {"failed_runs", stress.failed_runs}, {"tests", tests}}));
}

void show_text(const Stress& stress) {
  std::vector<std::pair<TestName, Record>> failing{stress.records.begin(), stress.records.end()};
  std::erase_if(failing, [](const auto& item) { return item.second.counts.failed == 0; });
  std::ranges::stable_sort(failing, std::greater{}, [](const auto& item) { return item.second.rate(); });
  std::vector<Words> rows{{"Test", "Failed", "Rate", "95% interval", "Clean runs to prove a fix", "First error"}};
  for (const auto& [name, record] : failing) {
    std::string_view message = record.message;
    rows.push_back({title_of(name.first, name.second),
                    fmt::format("{}/{}", record.counts.failed, record.counts.total()), percent(record.rate()),
                    percent(record.low()) + " to " + percent(record.high()), std::to_string(record.clean_runs()),
                    shorten(take_line(message), 100)});
  }
  if (!failing.empty()) say_table(rows);
  say(fmt::format("{} of {} failed", stress.failed_runs, count_of(stress.runs, "run")),
      failing.empty() ? Colour::green : Colour::red);
  if (stress.runs > 0 && stress.records.size() > failing.size()) {
    say(fmt::format("{} never failed, which puts a rate below {} at 95% confidence",
                    count_of(std::ssize(stress.records) - std::ssize(failing), "test"),
                    percent(Record{{stress.runs}}.high())));
  }
}

}  // namespace

Result<int> stress(const Options& options) {
  const auto command = TestCommand::from(options, true);
  if (!command) return fail(command.error());
  if (options.jobs > 1 && !command->can_run_in_parallel()) {
    return fail(Errc::malformed,
                "with --jobs, the runs would overwrite each other's reports. Leave out --jobs, or --report");
  }
  forward_signals();
  Stress stress{options, *command};
  std::vector<std::future<Result<void>>> workers;
  for (std::int64_t job = 0; job < options.jobs; ++job)
    workers.push_back(std::async(std::launch::async, &Stress::work, &stress));
  for (auto& worker : workers) {
    if (const auto done = worker.get(); !done) return fail(done.error());
  }
  stress.progress.reset();
  if (command->has_reports() && stress.records[whole_command].counts.failed == 0) stress.records.erase(whole_command);
  if (stress.records.empty()) return fail(Errc::not_found, "the command ran no test");
  if (stress.failed_runs > 0 && !options.json) {
    say_note("the output of the first run that failed ends:");
    for (std::string_view rest = stress.first_failed_output; !rest.empty();)
      say_note(fmt::format("| {}", take_line(rest)));
  }
  options.json ? show_json(stress) : show_text(stress);
  return stop_signal() != 0 ? 128 + stop_signal() : stress.failed_runs > 0 ? failure : success;
}

}  // namespace deflake::cli
