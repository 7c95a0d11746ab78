#include "client/stress.hpp"

#include "cli/flags.hpp"
#include "cli/printing.hpp"

namespace deflake::cli {
namespace {

struct StressFlags : client::StressOptions {
  client::CommandOptions command;
  bool json = false;
};

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

void show_rates_as_json(const client::StressResult& result) {
  auto tests = Json::array();
  for (const auto& [name, test] : result.tests) {
    tests.push_back({{"clean_runs_to_prove", test.counts.failed > 0 ? Json(test.clean_runs()) : Json{}},
                     {"executions", test.counts.total()},
                     {"failures", test.counts.failed},
                     {"high", test.high()},
                     {"low", test.low()},
                     {"message", test.message},
                     {"name", name.second},
                     {"rate", test.rate()},
                     {"suite", name.first}});
  }
  say_json({{"failed_runs", result.failed_runs}, {"runs", result.runs}, {"tests", tests}});
}

void show_rates(const client::StressResult& result) {
  if (result.failed_runs > 0) say_note("the output of the first run that failed ends:");
  for (std::string_view rest = result.first_failed_output; !rest.empty();)
    say_note(fmt::format("| {}", take_line(rest)));
  std::vector<std::pair<detectors::TestName, client::FailureRate>> failing{result.tests.begin(), result.tests.end()};
  std::erase_if(failing, [](const auto& item) { return item.second.counts.failed == 0; });
  std::ranges::stable_sort(failing, std::greater{}, [](const auto& item) { return item.second.rate(); });
  std::vector<Words> rows{{"Test", "Failed", "Rate", "95% interval", "Clean runs to prove a fix", "First error"}};
  for (const auto& [name, test] : failing) {
    std::string_view message = test.message;
    rows.push_back({title_of(name.first, name.second), fmt::format("{}/{}", test.counts.failed, test.counts.total()),
                    percent(test.rate()), percent(test.low()) + " to " + percent(test.high()),
                    std::to_string(test.clean_runs()), shorten(take_line(message), 100)});
  }
  if (!failing.empty()) say_table(rows);
  say(fmt::format("{} of {} failed", result.failed_runs, count_of(result.runs, "run")),
      failing.empty() ? Colour::green : Colour::red);
  if (result.runs > 0 && result.tests.size() > failing.size()) {
    say(fmt::format("{} never failed, which puts a rate below {} at 95% confidence",
                    count_of(std::ssize(result.tests) - std::ssize(failing), "test"),
                    percent(client::FailureRate{{result.runs}}.high())));
  }
}

Result<int> stress(const StressFlags& options) {
  const auto command = client::TestCommand::from(options.command, true);
  if (!command) return fail(command.error());
  const auto result = client::run_stress(*command, options);
  if (!result) return fail(result.error());
  options.json ? show_rates_as_json(*result) : show_rates(*result);
  return exit_code(result->failed_runs == 0);
}

}  // namespace

void add_stress(Command& program) {
  auto command = program.subcommand(
      "stress", "Repeat a command, and give each test's failure rate. Needs no server",
      "Example: deflake stress --count 300 --jobs 8 -- pytest -k login\nExits 1 if anything failed.");
  auto& options = command.does(stress);
  add_test_command_flags(command, options.command);
  command.flag("--json", options.json, "Print JSON");
  add_parameter(command, options.run, "repeat", help_for_repeat);
  command.option("--test", &options.only.name, "Run only the test that reports give this name").type("NAME");
  command.option("--suite", &options.only.suite, "That test's suite");
  command.option("--count", &options.count, "How many times. Default: 100").between(1, 1'000'000);
  command.option("-j,--jobs", &options.jobs, "How many at once. Default: 1").between(1, 256);
}

}  // namespace deflake::cli
