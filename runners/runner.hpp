#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "model/causes/abilities.hpp"
#include "model/causes/recipe.hpp"
#include "util/error.hpp"
#include "util/system/process.hpp"

// What a runner is, what it is asked for, and what it answers. Nothing here starts a program or writes a file.
namespace deflake::runners {

using Words = std::vector<std::string>;

struct Selection {
  enum class Mode { all, only, except };
  Mode mode = Mode::all;
  std::vector<Test> tests;
  std::int64_t repeat = 1;  // With `only`, for a runner that `repeats`.
  // That of the run's first launch, if this is a later one. Then `except` names excused tests too.
  const Selection* first = nullptr;
  // With `only`: one at a time, and unshuffled but for an order seed. A runner that `sets_order` follows `tests`.
  bool in_order = false;
  Seeds seeds;

  std::optional<std::int64_t> seed(SeedKind kind) const {
    return seeds.contains(kind) ? std::optional{seeds.at(kind)} : std::nullopt;
  }

  bool is_only() const { return mode == Mode::only; }
  bool is_except() const { return mode == Mode::except && !tests.empty(); }
  bool is_all() const { return !is_only() && !is_except(); }
  // A runner refuses this where it would change which other tests run, and is then asked for those of `first`.
  bool leaves_out_excused() const { return is_except() && first != nullptr && tests.size() > first->tests.size(); }
};

// What a runner may ask about the machine on which the tests run. It outlives the plan.
struct Machine {
  virtual ~Machine() = default;
  // "" where it is unset.
  virtual std::string variable(const std::string& name) const = 0;
  // The output of a query such as `go list`, unless it fails.
  virtual std::optional<std::string> output_of(const Words& words) const = 0;
  // These two read the file that a command's word would run.
  virtual std::string first_line_of(const std::string& program) const = 0;
  virtual bool holds_any(const std::string& program, const Words& texts) const = 0;
  // "" where the file cannot be read.
  virtual std::string content_of(const std::string& path) const = 0;
  virtual Words files_like(const std::string& glob) const = 0;
};

// Stands for the runner's word, where a script or `make` hides it. Its arguments are then added at the end.
constexpr std::size_t unseen = SIZE_MAX;

struct Task {
  const Words& words;       // The user's command.
  std::size_t runner_word;  // The runner's own arguments follow it.
  const Selection& selection;
  std::string scratch;  // An empty folder, removed afterwards.
  bool add_report;      // The user has named none.
  const Machine& machine;
  bool is_repeat = false;       // Each pass is counted, so none may come from a cache.
  std::int64_t fresh_seed = 0;  // For a runtime that would draw one for itself, and never tell it.
  bool is_wrapped = false;      // A program around the runner, such as one for coverage, has a say in the exit code.
  bool is_only_launch = false;  // The wrapper is seen to start the runner just once.
};

// What a command came to, beyond the results of its tests.
struct Account {
  // True where the runner is known to have reached every test that it collected, and false where it stopped, or may
  // have stopped, at a failure. Without either, only the job's history can tell.
  std::optional<bool> finished;
  // More than its tests decides the exit code, in a way that we cannot see: a coverage threshold, a sanitizer, or the
  // rest of a build.
  bool other_checks = false;
  std::map<std::string, std::string> crashes;  // How each test died, by its name, where its report may not say.
  Words problems;                              // What was seen to go wrong outside any test.
  bool halted = false;                         // It failed only because it `halts_scripts`.
  std::vector<int> failure_codes;              // In place of the runner's, where they depend on what failed.
  // More of the plan's, where only the running command shows their place.
  Words reports;
  Words outputs;

  // How it ran, where its report does not show that: all its `workers`, or else what is known of its suites.
  Seeds seeds;
  std::vector<Worker> workers;
  Words order_of_suites;
  std::map<std::string, Seeds> seeds_of_suites;  // Where each has a process of its own.
};

struct Plan {
  std::vector<Launch> launches;              // One after the other.
  std::map<std::string, std::string> files;  // To write first, by path. One that starts with #! is a program.
  Words folders;                             // To make first.
  // Where they will be: paths, folders or globs. One whose name begins with that of the scratch folder is removed.
  Words reports;
  bool numbers_reports = false;  // Each of those is of another launch.
  // A folder in which each start of the runner leaves a report of its own, since a script may make several. A file
  // NAME.account beside the report NAME.*, or alone, has that start's Account as JSON, and its working folder as "cwd".
  // It may add "outputs": files like those below, which only the runner knows of; "failure_codes"; "seeds"; and
  // "workers", as a recipe has them.
  std::string launch_folder;
  Words outputs;                                              // The user's files that a retry would overwrite.
  std::string output_report;                                  // If standard output is a report, the name to give it.
  std::string (*show_line)(std::string_view line) = nullptr;  // What a person is shown for a line of that report.
  std::map<std::string, Words> joined;  // Files to make afterwards out of these parts, which share their first line.
  // Makes one readable report for each launch out of what the runner wrote, where that is not one already.
  Words (*reports_in)(std::string_view written) = nullptr;
  // Gives a report the form in which it is uploaded. It and the account may each add what the other lacks.
  std::function<std::string(std::string report, Account& account)> amend_report;
  bool reads_errors = false;    // Standard error counts as standard output.
  bool shows_failures = false;  // The report takes the place of the runner's output, so the client prints what failed.

  Account account;  // As far as the command alone shows it.
  // Adds what a line of standard output, less its colours, says. Problems count only if the command fails.
  std::function<void(std::string_view line, Account& account)> read_line;
};

// How to ask for the version that is a run's default variant. One without a prefix gives none.
struct Runtime {
  std::string_view prefix;
  std::string_view program;
  std::string_view option;
  std::string_view version;  // A regular expression.
};

constexpr Runtime python_runtime{"py", "python3", "--version", R"(Python (\d+\.\d+))"};
constexpr Runtime node_runtime{"node", "node", "--version", R"(v(\d+))"};
constexpr Runtime rust_runtime{"rust", "rustc", "--version", R"(rustc (\d+\.\d+))"};
constexpr Runtime java_runtime{"java", "java", "-version", R"(version "(?:1\.)?(\d+))"};

// All that is known of one runner. Each is described in the folder of its name, and listed in table.hpp.
struct Runner {
  std::string_view name;  // For --runner, and as a format of the disable list.
  std::string_view alias;

  // Their names show it in a command. After a space comes a word that must follow the program, as in "go test".
  std::vector<std::string_view> programs;
  std::string_view parent_program;  // That of which it is a subcommand, and which scripts therefore start.
  // Where a generated Makefile starts it by its whole path: the variable that it leaves for more arguments.
  std::string_view make_variable;
  bool (*is_program)(const std::string& word, const Machine& machine) = nullptr;  // Where no name can show it.

  std::vector<std::string_view> producers;  // The dialects of its reports.
  Runtime runtime;
  // The runtime's program, where the command may use another than the one on the PATH.
  std::string (*find_runtime)(const Words& words, std::size_t runner_word, const Machine& machine) = nullptr;

  std::vector<int> failure_codes{1};  // With which it exits when tests fail.
  bool repeats = false;               // It can repeat tests within one process.
  bool is_build_tool = false;         // Two cannot share a checkout.
  bool is_built_apart = false;  // Its command runs programs that another has built, whatever sources lie around it.
  // Behind a script, its plan for only some tests makes the runner fail even if they pass. Otherwise the script would
  // go on to its next step, such as a release, before there is a verdict.
  bool halts_scripts = false;
  // It selects tests only by the names of the report that the client asks for. So with a report of the user's, the
  // command runs as one of no known runner.
  bool needs_our_report = false;

  Abilities abilities;         // As far as they are the runner's own.
  bool has_suites = true;      // Otherwise a name is all that a test has.
  bool takes_faketime = true;  // Its tests ask the C library for the time, in processes that the command starts.

  // Turns the user's command into one that writes a report and runs the selected tests.
  Result<Plan> (*plan)(const Task& task) = nullptr;
  // For those who run it without the client: the filter or file with which it leaves these tests out, if any.
  Result<std::string> (*skip_list)(std::span<const Test> tests) = nullptr;
  bool skip_list_has_only_names = false;  // It then leaves out their namesakes in other suites too.
  // The variables with which a copy of the checkout runs its own code, and not what was installed from the original.
  // `changed` are the paths, within `copy`, of the files in which they differ.
  std::map<std::string, std::string> (*variables_of_copy)(const std::filesystem::path& copy, const Words& changed,
                                                          const Machine& machine) = nullptr;
  Words usual_command;  // To show a person, where the project's own is not known.
  // For one that the client cannot drive: a command that runs just this test.
  Words (*command_for)(const Test& test) = nullptr;
  // Whether a test from a report of no known producer looks like one of its own.
  bool (*claims)(const Test& test) = nullptr;
};

}  // namespace deflake::runners
