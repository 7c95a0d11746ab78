#include "runners/bazel/events.hpp"
#include "runners/editor.hpp"
#include "runners/filters.hpp"

namespace deflake::runners::bazel {
namespace {

// Bazel has hundreds of options, and most are written with "=". These are often not.
bool has_value_apart(std::string_view option) {
  return is_among(option, {"-c",
                           "-j",
                           "--compilation_mode",
                           "--jobs",
                           "--config",
                           "--define",
                           "--platforms",
                           "--host_platform",
                           "--extra_toolchains",
                           "--run_under",
                           "--test_arg",
                           "--test_env",
                           "--action_env",
                           "--test_filter",
                           "--test_output",
                           "--test_summary",
                           "--test_tag_filters",
                           "--build_tag_filters",
                           "--test_size_filters",
                           "--test_timeout",
                           "--runs_per_test",
                           "--flaky_test_attempts",
                           "--copt",
                           "--cxxopt",
                           "--remote_cache",
                           "--disk_cache",
                           "--local_test_jobs",
                           "--build_event_json_file"});
}

void select_targets(const Selection& selection, Editor& command) {
  auto& words = command.launch.words;
  if (selection.is_only()) {
    words.erase(std::ranges::find(words, "--"), words.end());
    command.take({"--target_pattern_file"});
    command.take_arguments(has_value_apart);
    command.add({"--test_keep_going"});
  }
  if (selection.in_order) command.add({"--local_test_jobs=1"});
  if (std::ranges::count(words, "--") == 0) words.emplace_back("--");
  for (const auto& test : selection.tests)
    words.push_back(fmt::format("{}{}:{}", selection.is_only() ? "" : "-", test.suite, test.name));
}

// Bazel refuses to leave out a target that is gone.
Selection with_present_targets(const Task& task) {
  auto selection = task.selection;
  if (selection.is_only()) return selection;
  const auto are_present = [&](std::span<const Test> tests) {
    Words query{task.words.begin(), task.words.begin() + static_cast<std::ptrdiff_t>(task.runner_word)};
    query.emplace_back("query");
    query.push_back(join_tests(
        tests, [](const Test& test) { return fmt::format(R"("{}:{}")", test.suite, test.name); }, " + "));
    return task.machine.output_of(query).has_value();
  };
  if (!are_present(selection.tests))
    std::erase_if(selection.tests, [&](const Test& test) { return !are_present({&test, 1}); });
  return selection;
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  command.plan.amend_report = [&machine = task.machine](const std::string& events, Account& account) {
    return native_report_of(events, machine, account);
  };
  const bool needs_fresh_results = task.is_repeat || task.selection.is_only();
  if (task.runner_word == unseen) {
    if (!task.selection.is_all())
      return fail(Errc::invalid, "to select targets, the command must be `bazel test` itself");
    const auto options = fmt::format("--build_event_json_file={}/bazel-$$.json{}", shell_word(command.launch_folder()),
                                     needs_fresh_results ? " --nocache_test_results" : "");
    for (const auto* program : {"bazel", "bazelisk"}) command.add_after_subcommand(program, "test", options);
    return command.finish();
  }
  if (task.selection.is_except() && has_option(task.words, {"--target_pattern_file"}))
    return fail(Errc::invalid, "targets that a file names cannot be left out");
  if (const auto own = command.value_of({"--build_event_json_file"}); own.empty()) {
    command.add({"--build_event_json_file=" + command.report("bazel.json")});
  } else {
    command.plan.reports.push_back(own);
  }
  if (needs_fresh_results) command.add({"--nocache_test_results"});
  if (!task.selection.is_all()) select_targets(with_present_targets(task), command);
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "bazel",
          .programs = {"bazel test", "bazelisk test", "bazel coverage"},
          .failure_codes = {3},  // Only where everything was built.
          .is_build_tool = true,
          .is_built_apart = true,  // A copy of the checkout would start another server, and build everything anew.
          .needs_our_report = true,
          .abilities = {.isolates_suites = true},
          .takes_faketime = false,
          .plan = plan,
          .usual_command = {"bazel", "test", "//..."}};
}

}  // namespace deflake::runners::bazel
