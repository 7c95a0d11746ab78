#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "runners/gtest/console.hpp"
#include "runners/gtest/json_report.hpp"
#include "runners/test_programs.hpp"

namespace deflake::runners::gtest {
namespace {

// Every GoogleTest program holds its variables' names, or the name of the library that does.
bool is_program(const std::string& word, const Machine& machine) {
  static const Words signs{std::string{"TEST_PREMATURE"}.append("_EXIT_FILE"), std::string{"libgtest"}.append(".so")};
  return is_test_program(word, machine, signs);
}

// A filter has no escapes, so "any character" stands for its special ones.
std::string pattern_of(const Test& test) {
  auto name = join_present({test.suite, test.name}, ".");
  std::ranges::replace_if(
      name, [](char c) { return c == '-' || c == ':' || c == '*' || is_control(c); }, '?');
  return name;
}

Result<std::string> skip_list(std::span<const Test> tests) {
  return as_argument("gtest", join_present({"*", join_tests(plainly_named(tests), pattern_of, ":")}, "-"));
}

// What the user's last flag says, also from within a flag file; or else this.
std::string flag_or(const Task& task, std::string_view name, std::string otherwise) {
  std::string flags;
  for (std::string_view word : task.words) {
    flags += consume(word, "--gtest_flagfile=") ? task.machine.content_of(std::string{word}) : std::string{word};
    flags += '\n';
  }
  for (auto flag : split(flags, "\n")) {
    if (consume(flag, fmt::format("--gtest_{}=", name))) otherwise = flag;
  }
  return otherwise;
}

// A flag is not handed on to programs that the tests start, but only a variable gets through a script.
void ask_for_report(const Task& task, Editor& command) {
  const auto of_bazel = command.variable("XML_OUTPUT_FILE");
  auto own = flag_or(task, "output", command.variable("GTEST_OUTPUT"));
  if (own.empty() && !of_bazel.empty()) own = "xml:" + of_bazel;
  const auto format = own.substr(0, own.find(':'));
  // In a folder, each launch would leave one more file.
  const bool would_litter = own.ends_with('/') && task.selection.first != nullptr && task.runner_word != unseen;
  if (is_among(format, {"xml", "json"}) && !would_litter) {
    const auto path = own == format ? "test_detail." + format : own.substr(format.size() + 1);
    command.plan.reports.push_back(path.ends_with('/') ? fmt::format("{}*.{}", path, format) : path);
    if (format == "json") command.plan.reports_in = native_report_of;
  } else if (task.runner_word == unseen) {
    command.set("GTEST_OUTPUT", "xml:" + command.launch_folder() + "/");
  } else {
    command.add({"--gtest_output=xml:" + command.report("gtest.xml")});
  }
}

std::string filter_of(const Task& task, const Editor& command) {
  auto chosen = join_tests(task.selection.tests, pattern_of, ":");
  if (task.selection.is_only()) return chosen;
  const auto variable = command.variable("GTEST_FILTER");
  const auto own = flag_or(task, "filter", variable.empty() ? command.variable("TESTBRIDGE_TEST_ONLY") : variable);
  return own + (contains(own, "-") ? ":" : "-") + chosen;
}

// It shuffles all its tests and then filters them, so a seed keeps their order whichever are chosen.
void set_order(const Task& task, Editor& command) {
  const auto seed = task.selection.seed(SeedKind::order);
  const std::string shuffles = seed ? "1" : "0";
  const auto number = std::to_string(seed.value_or(0));
  if (task.runner_word != unseen) return command.add({"--gtest_shuffle=" + shuffles, "--gtest_random_seed=" + number});
  command.set("GTEST_SHUFFLE", shuffles);
  command.set("GTEST_RANDOM_SEED", number);
}

Result<Plan> select_tests(const Task& task, Editor& command) {
  // Shards divide what the filter leaves.
  if (!is_among(command.variable("GTEST_TOTAL_SHARDS"), {"", "1"})) {
    if (task.selection.leaves_out_excused()) return fail(Errc::invalid, "a filter would move tests between shards");
    if (task.selection.is_only()) command.replace_variable("GTEST_TOTAL_SHARDS", "1");
    if (task.selection.is_only()) command.replace_variable("GTEST_SHARD_INDEX", "0");
  }
  if (task.selection.in_order) set_order(task, command);
  const auto filter = filter_of(task, command);
  const auto fits = as_argument("gtest", filter);
  if (task.runner_word == unseen) {
    if (!fits) return fail(fits.error());
    command.set("GTEST_FILTER", filter);
    return command.finish();
  }
  const auto flag = "--gtest_filter=" + filter;
  command.add({fits ? flag : "--gtest_flagfile=" + command.write("flags", flag + "\n")});
  if (task.selection.is_only()) command.add({"--gtest_repeat=1"});
  return command.finish();
}

// Tells whether a sanitizer or a heap checker may fail the program after its last test.
std::function<bool()> checks_at_exit(const Task& task, const Editor& command) {
  const bool preloaded = contains(command.variable("LD_PRELOAD"), "san") || !command.variable("HEAPCHECK").empty();
  return [preloaded, &machine = task.machine, program = task.words[task.runner_word == unseen ? 0 : task.runner_word]] {
    return preloaded || machine.holds_any(program, {"san_init", "liblsan", "__lsan_"});
  };
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  command.plan.read_line = Console{checks_at_exit(task, command)};
  // A program that hides its output may have stopped early or failed outside its tests. A script's word is not taken.
  command.plan.account = task.runner_word == unseen ? Account{.finished = true} : Account{.other_checks = true};
  if (task.add_report) ask_for_report(task, command);
  return task.selection.is_all() ? command.finish() : select_tests(task, command);
}

}  // namespace

Runner runner() {
  return {.name = "gtest",
          .alias = "googletest",
          .is_program = is_program,
          .producers = {"GoogleTest"},
          .is_built_apart = true,
          .abilities = {.shuffles = 10},
          .plan = plan,
          .skip_list = skip_list,
          .usual_command = {"./TEST_BINARY"}};
}

}  // namespace deflake::runners::gtest
