#include "cli/causes/shared.hpp"
#include "cli/printing.hpp"
#include "client/causes/abilities.hpp"
#include "client/causes/test_bench.hpp"
#include "detectors/causes/diagnosis_text.hpp"
#include "reports/console.hpp"

namespace deflake::cli {
namespace {

using client::Trial;

constexpr int could_not_run = 3;  // Since 1 says that the test failed.

struct ReproduceOptions {
  client::TypedTest test;
  client::CommandOptions command;
  ConditionFlags conditions;
  std::int64_t count = 1;
};

// Among those that the whole command runs, where the text was not enough.
Result<void> look_tests_up(const ReproduceOptions& options, client::TestBench& bench, Conditions& conditions) {
  conditions.after.clear();
  for (const auto& text : options.conditions.after) {
    const auto found = client::choose_test(bench.all_tests(), {text}, "run by this command");
    if (!found) return fail(found.error());
    conditions.after.push_back(*found);
  }
  return client::choose_test(bench.all_tests(), options.test, "run by this command").map([&](const Test& test) {
    bench.turn_to(test);
  });
}

Result<Trial> first_trial(const ReproduceOptions& options, client::TestBench& bench, Conditions& conditions) {
  const bool is_guessed = !bench.test().name.empty() && std::ranges::count(conditions.after, "", &Test::name) == 0;
  const auto trial = is_guessed ? bench.run(conditions) : Trial{Trial::Result::absent};
  if (trial.failed() || (trial.ran() && trial.is_sound) || trial.result == Trial::Result::stopped) return trial;
  const auto found = look_tests_up(options, bench, conditions);
  if (!found && trial.result == Trial::Result::spoiled) return trial;
  return found.map([&] { return bench.run(conditions); });
}

Result<int> reproduce(const ReproduceOptions& options) {
  const auto command = client::command_to_experiment_with(options.command);
  if (!command) return fail(command.error());
  auto conditions = options.conditions.read(*command);
  if (!conditions) return fail(conditions.error());
  client::TestBench bench{*command, client::guess_test(options.test, command->has_suites()).value_or(Test{}),
                          client::Clock::time_point::max()};
  auto trial = first_trial(options, bench, *conditions);
  if (!trial) return say_error(trial.error().detail), could_not_run;
  std::int64_t runs = 1;
  for (client::ProgressBar progress{"run", options.count};
       trial->result == Trial::Result::passed && runs < options.count; ++runs) {
    progress.show(runs);
    trial = bench.run(*conditions);
  }
  if (trial->result == Trial::Result::stopped) return exit_code(false);
  const auto name = detectors::typed_name(bench.test());
  if (trial->result == Trial::Result::passed)
    return say(fmt::format("{} passed {}", name, count_of(runs, "time")), Colour::green), success;
  for (std::string_view rest = bench.last_output(); !rest.empty();) say(reports::without_escapes(take_line(rest)));
  if (!trial->failed()) return say_error(join_present({name + " did not run", trial->message}, ": ")), could_not_run;
  say(fmt::format("{} failed{}", name, runs > 1 ? fmt::format(", in run {}", runs) : ""), Colour::red);
  return failure;
}

}  // namespace

void add_reproduce(Command& program) {
  auto command = program.subcommand(
      "reproduce", "Run one test under given conditions until it fails. Needs no server",
      "Example: deflake reproduce test_cart.py::test_pay --after test_user.py::test_locale -- pytest\n"
      "Exits 1 if the test failed, 0 if it passed every time, and 3 if it could not run.");
  auto& options = command.does(reproduce);
  add_test_argument(command, options.test);
  add_test_command_flags(command, options.command);
  command.option("--count", &options.count, "How many times at most. Default: 1").between(1, 1'000'000);
  add_condition_flags(command, options.conditions);
}

}  // namespace deflake::cli
