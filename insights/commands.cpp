#include "insights/commands.hpp"

#include <cmath>

#include "detectors/causes/diagnosis_text.hpp"
#include "runners/table.hpp"

namespace deflake::insights {
namespace {

using runners::Words;

// So many runs show a failure 19 times in 20.
std::int64_t runs_to_see(double failure_rate) {
  return std::llround(std::ceil(std::log(0.05) / std::log1p(-std::clamp(failure_rate, 0.003, 0.5)) / 10) * 10);
}

std::string our_command(Words words, const Words& ending, const std::string& folder) {
  words.insert(words.begin(), "deflake");
  words.insert(words.end(), ending.begin(), ending.end());
  return shell_command(words, folder);
}

}  // namespace

TestCommands commands_for(const Test& test, const std::optional<Diagnosis>& diagnosis, const LastFailure& last,
                          double failure_rate) {
  const auto* const runner = runners::of_test(test, last.producer);
  const bool is_driven = runner != nullptr && !runner->usual_command.empty();
  const auto recipe = last.recipe.value_or(
      Recipe{.command = is_driven ? runner->usual_command : Words{"YOUR_TEST_COMMAND"}, .folder = test.folder});
  const auto about_it = [&](Words words) {
    std::ranges::move(detectors::words_to_name(test), std::back_inserter(words));
    return our_command(words, recipe.arguments(), recipe.folder);
  };
  TestCommands commands{
      .diagnose = about_it({"diagnose", "--upload"}), .bisect = about_it({"bisect"}), .prove = about_it({"prove"})};
  const auto runs = runs_to_see(failure_rate);
  if (diagnosis && !diagnosis->reproduce.empty() && diagnosis->is_its_flake) {
    commands.reproduce = diagnosis->reproduce;
    commands.was_seen_to_fail = true;
    commands.note = fmt::format("Run like this, it {} on {}.", detectors::describe_failures(diagnosis->reproduced),
                                diagnosis->platform);
  } else if (last.run) {
    commands.reproduce = our_command({"replay", fmt::format("{}", last.run)}, detectors::words_to_name(test), "");
    commands.note = fmt::format(
        "This has not been seen to fail yet. It runs the tests of run {} again, in their order and with their seeds.",
        last.run);
  } else if (is_driven || runner == nullptr || runner->command_for == nullptr) {
    commands.reproduce = our_command(detectors::words_to_reproduce(test, {}, runs), recipe.arguments(), recipe.folder);
  } else {
    commands.reproduce =
        our_command({"stress", "--count", std::to_string(runs), "--"}, runner->command_for(test), recipe.folder);
  }
  if (commands.note.empty())
    commands.note =
        "This has not been seen to fail yet. It repeats the test alone, where one that depends on others may never "
        "fail.";
  return commands;
}

}  // namespace deflake::insights
