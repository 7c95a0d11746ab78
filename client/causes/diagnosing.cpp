#include "client/causes/diagnosing.hpp"

#include "client/causes/abilities.hpp"
#include "detectors/causes/diagnosis_text.hpp"
#include "model/runs/redaction.hpp"

namespace deflake::client {
namespace {

constexpr std::size_t most_tests_in_a_command = 200;

std::string command_line(const std::string& program, const Test& test, const Diagnosis& diagnosis, const Recipe& recipe,
                         const std::string& folder) {
  if (diagnosis.reproduced.failed == 0 || diagnosis.reproducer.after.size() > most_tests_in_a_command) return "";
  auto words =
      detectors::words_to_reproduce(test, diagnosis.reproducer, detectors::runs_to_reproduce(diagnosis.reproduced));
  words.insert(words.begin(), program);
  std::ranges::move(recipe.arguments(), std::back_inserter(words));
  return shell_command(words, folder);
}

}  // namespace

Diagnosis diagnose_test(TestBench& bench, const Circumstances& circumstances) {
  const auto& command = circumstances.command;
  auto abilities = abilities_of(command, wall_clock(), circumstances.failed_at);
  abilities.runs_whole = circumstances.runs_whole;
  const auto test = bench.test();
  // The same test gets the same experiments.
  const auto seed = static_cast<std::uint32_t>(digest_of(test.suite, test.name).low);
  auto diagnosis = detectors::diagnose(bench, test, abilities, circumstances.clues, seed);
  diagnosis.launches = bench.launches();
  diagnosis.summary = detectors::describe_diagnosis(diagnosis);
  const bool is_open =
      !diagnosis.cause || diagnosis.cause == FlakeCause::broken || diagnosis.cause >= FlakeCause::chance;
  if (is_open || !diagnosis.is_its_flake) diagnosis.not_tried = experiments_not_possible(command, abilities);
  auto recipe = command.recipe();
  redact_command(recipe.command);
  diagnosis.reproduce = command_line("deflake", test, diagnosis, recipe, Checkout{}.working_folder());
  return diagnosis;
}

std::string reproduce_here(const Test& test, const Diagnosis& diagnosis, const TestCommand& command) {
  std::error_code none;
  const bool is_on_path = fs::equivalent(find_program("deflake"), own_program(), none);
  return command_line(is_on_path ? "deflake" : own_program(), test, diagnosis, command.recipe(), "");
}

}  // namespace deflake::client
