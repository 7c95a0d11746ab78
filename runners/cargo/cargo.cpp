#include "runners/cargo/output.hpp"
#include "runners/editor.hpp"
#include "runners/filters.hpp"

namespace deflake::runners::cargo {
namespace {

constexpr auto messages = "--message-format=json-render-diagnostics";
constexpr auto aloud = "--config=term.quiet=false";  // Quiet output names no test that passes.

// The flag that chooses a suite's target. In a workspace it chooses every package's target of that name, since naming
// a package could change its features.
std::string target_of(std::string_view suite) {
  if (suite == suite_of_doc_tests) return "--doc";
  if (!contains(suite, "::")) return "--lib";
  const auto parts = split(suite.substr(suite.find("::") + 2), "/");
  return fmt::format("--{}={}", parts.size() == 1 ? "test" : parts.front(), parts.back());
}

// Returns whether the user had chosen any.
bool take_targets(Editor& command) {
  const auto before = command.launch.words.size();
  command.take({"--bin", "--test", "--example", "--bench"});
  command.drop({"--lib", "--bins", "--tests", "--examples", "--benches", "--all-targets", "--doc"});
  return command.launch.words.size() < before;
}

// With more arguments for Cargo, and for the test programs.
Launch launch_with(Editor command, const Words& for_cargo, const Words& for_programs) {
  command.add(for_cargo);
  auto& words = command.launch.words;
  if (!for_programs.empty() && std::ranges::count(words, "--") == 0) words.emplace_back("--");
  for (const auto& word : for_programs) {
    if (word != "--exact" || std::ranges::count(words, word) == 0) words.push_back(word);
  }
  return command.launch;
}

std::map<std::string, Words> names_by_target(std::span<const Test> tests) {
  std::map<std::string, Words> names;
  for (const auto& test : tests) names[target_of(test.suite)].push_back(test.name);
  return names;
}

Result<void> select_only(const Task& task, Editor& command) {
  take_targets(command);
  command.drop({"--fail-fast"});
  const bool sets_threads = task.selection.in_order && !has_option(task.words, {"--test-threads"});
  for (auto [target, names] : names_by_target(task.selection.tests)) {
    if (const auto fits = as_argument("cargo test", join(names, " ")); !fits) return fail(fits.error());
    if (target == "--doc") {
      // rustdoc splits a filter at its spaces, so the example's item has to do.
      for (auto& name : names)
        name = split(name, " ").back() == "-" ? split(name, " ").front() : split(name, " ").back();
    } else {
      names.emplace_back("--exact");
    }
    if (sets_threads) names.emplace_back("--test-threads=1");
    command.plan.launches.push_back(launch_with(command, {target}, names));
  }
  return {};
}

// The arguments that leave out those of these tests that can be left out alone. Without --exact a filter takes every
// name that it is part of, and with it the user's own filters would take fewer.
Words skipping(const Task& task, const Editor& command, const std::string& target, const Words& names) {
  const auto list = [&](const Words& more) {
    return task.machine.output_of(launch_with(command, {target}, more).words).value_or("");
  };
  const auto listed = list({"--list"});
  const bool is_exact = listed == list({"--list", "--exact"});
  Words arguments;
  for (const auto& name : names) {
    const auto is_reached = [&](std::string_view line) {
      return is_exact ? line == name + ": test" : contains(line, name);
    };
    if (std::ranges::count_if(split(listed, "\n"), is_reached) == 1) arguments.push_back("--skip=" + name);
  }
  if (is_exact && !arguments.empty()) arguments.emplace_back("--exact");
  return arguments;
}

// A filter applies to every program, so each target that has tests to leave out gets a launch of its own. Returns none
// where such launches would not have the command's own programs, or where it does not build, as it will then show.
std::vector<Launch> launches_without(const Task& task, Editor command) {
  const auto build = [&](Words flags) {
    flags.emplace_back("--no-run");
    return task.machine.output_of(launch_with(command, flags, {}).words).value_or("");
  };
  const auto built = build({});
  const bool has_own_targets = take_targets(command);
  std::set<std::string> targets;
  for (const auto& [program, suite] : suites_in(built)) targets.insert(target_of(suite));
  if (targets.empty() || suites_in(build({targets.begin(), targets.end()})) != suites_in(built)) return {};

  std::vector<Launch> launches;
  const auto unwanted = names_by_target(plainly_named(task.selection.tests));
  Words whole;
  for (const auto& target : targets) {
    const auto arguments = unwanted.contains(target) ? skipping(task, command, target, unwanted.at(target)) : Words{};
    arguments.empty() ? whole.push_back(target) : launches.push_back(launch_with(command, {target}, arguments));
  }
  if (launches.empty()) return {};
  if (!whole.empty()) launches.push_back(launch_with(command, whole, {}));
  // --doc would also take a library that wants no doc tests, and fails where there is none.
  const auto wishes = has_own_targets ? std::set<bool>{} : wishes_for_doc_tests(built);
  if (!wishes.contains(true)) return launches;
  if (wishes.size() > 1 || !task.machine.output_of(launch_with(command, {"--doc"}, {"--list"}).words)) return {};
  launches.push_back(launch_with(command, {"--doc"}, {}));
  return launches;
}

// Stable Rust writes no report, so its output is read. Only Cargo's messages tell which package a program is of.
Result<Plan> plan(const Task& task) {
  Editor command{task};
  auto& plan = command.plan;
  plan.output_report = "cargo-test.json";
  plan.reads_errors = true;
  plan.reports_in = reports_in;
  plan.show_line = without_messages;
  plan.account.finished = !has_option(task.words, {"--fail-fast"});
  if (task.runner_word == unseen) {
    if (!task.selection.is_all())
      return fail(Errc::invalid, "to select tests, the command must be `cargo test` itself");
    command.intercept("cargo", R"(case " $* " in *" test "*) for word; do
  shift
  case $word in -q | --quiet | --format=terse) ;; *) set -- "$@" "$word" ;; esac
done ;; esac)");
    command.add_after_subcommand("cargo", "test", fmt::format("{} {}", messages, aloud));
    return command.finish();
  }
  command.take({"--message-format"});
  command.drop({"-q", "--quiet", "--no-fail-fast", "--format=terse"});
  auto& words = command.launch.words;
  if (const auto format = std::ranges::find(words, "--format"); words.end() - format > 1 && format[1] == "terse")
    format[1] = "pretty";
  // It would stop after the first program that fails, and each flake would then cost another launch.
  command.add({messages, aloud, "--no-fail-fast"});
  if (task.selection.is_except()) plan.launches = launches_without(task, command);
  if (const auto done = task.selection.is_only() ? select_only(task, command) : Result<void>{}; !done)
    return fail(done.error());
  return plan.launches.empty() && !task.selection.is_only() ? command.finish() : plan;
}

}  // namespace

Runner runner() {
  return {.name = "cargo",
          .programs = {"cargo test"},
          .runtime = rust_runtime,
          .failure_codes = {101},
          .needs_our_report = true,
          .abilities = {.isolates_suites = true},
          .plan = plan,
          .usual_command = {"cargo", "test"}};
}

}  // namespace deflake::runners::cargo
