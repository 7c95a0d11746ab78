#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/files.hpp"
#include "client/process.hpp"
#include "runners/selection.hpp"

// An adapter turns the user's test command into one that writes a report and runs just the tests we want.
namespace deflake::cli {

struct Selection {
  enum class Mode { all, only, except };
  Mode mode = Mode::all;
  std::vector<Test> tests;
  std::int64_t repeat = 1;  // With `only`, for an adapter that `repeats`.

  bool is_only() const { return mode == Mode::only; }
  bool is_except() const { return mode == Mode::except && !tests.empty(); }
};

// In place of the runner's word, where a script or `make` hides it. Its arguments are then added at the end.
constexpr std::size_t unseen = SIZE_MAX;

struct Task {
  const Words& words;
  std::size_t runner_word;
  const Selection& selection;
  const fs::path& scratch;
  bool add_report;
};

struct Plan {
  std::vector<Launch> launches;
  Words reports;                                 // Where they will be.
  std::string go_events;                         // If standard output is a report, the name to give it.
  bool translate = false;                        // Show those events as the text they hold.
  std::vector<std::string_view> signs_of_crash;  // In standard output.
  bool hides_failures = false;                   // It may exit with 0 after one of those.
};

// How to ask for the version that is the default variant.
struct Runtime {
  std::string_view prefix;
  std::string_view program;
  std::string_view option;
  std::string_view version;  // A regular expression.
};

struct Adapter {
  Runner runner;
  std::vector<std::string_view> programs;
  std::string_view subcommand;  // A word that must follow the program, if any.
  Result<Plan> (*plan)(const Task& task);
  Runtime runtime;
  std::vector<std::string_view> producers;  // The dialects of its reports.
  std::vector<std::string_view> fail_fast;  // Options that end a run at a failure, and leave no sign of that.
  bool repeats = false;                     // It can repeat tests within one process.
  // It is told to go on after failed tests, so any other exit code than 0 is a problem. Two cannot share a checkout.
  bool is_build_tool = false;
};

std::span<const Adapter> adapters();

// The place of the word that starts this runner, past launchers such as `python -m`, `npx` and `env`.
std::optional<std::size_t> find_runner_word(const Adapter& adapter, const Words& words);

// A copy of the user's command, to be changed.
class Editor {
 public:
  explicit Editor(const Task& task);

  // Removes every use of an option that takes a value, however it is spelled, and returns the values.
  Words take(std::initializer_list<std::string_view> names);
  // Before any "--" of the runner's own.
  void add(const Words& words);
  void set(const std::string& name, const std::string& value) { launch.environment[name] = value; }
  // Writes a file into the scratch folder, and returns its path.
  std::string write(const std::string& name, std::string_view content) const;
  // Returns the path for a report in the scratch folder, which the plan will look for.
  std::string report(const std::string& name);

  Plan finish();

  Launch launch;
  Plan plan;

 private:
  const Task& task_;
  std::size_t first_;  // Of the runner's own arguments.
};

// Each is in the file of its language.
Result<Plan> plan_pytest(const Task& task);
Result<Plan> plan_gtest(const Task& task);
Result<Plan> plan_ctest(const Task& task);
Result<Plan> plan_go(const Task& task);
Result<Plan> plan_jest(const Task& task);
Result<Plan> plan_vitest(const Task& task);
Result<Plan> plan_playwright(const Task& task);
Result<Plan> plan_nextest(const Task& task);
Result<Plan> plan_maven(const Task& task);
Result<Plan> plan_gradle(const Task& task);

}  // namespace deflake::cli
