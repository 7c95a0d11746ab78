#include "runners/filters.hpp"
#include "runners/jest/node.hpp"
#include "runners/table.hpp"

namespace deflake::runners::playwright {
namespace {

Result<std::string> skip_list(std::span<const Test> tests) {
  return lines_of_tests(plainly_named(tests),
                        [](const Test& test) { return fmt::format("{} › {}", test.suite, test.name); });
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  command.set("PW_TEST_REPORTER", command.write("deflake_playwright.cjs", plugin("deflake_playwright.cjs")));
  Words arguments;
  if (task.selection.is_only()) {
    // It would clear the folder that has the first attempt's traces.
    arguments = {fmt::format("--repeat-each={}", task.selection.repeat), "--output=" + task.scratch + "/output"};
    if (task.selection.in_order) arguments.emplace_back("--workers=1");
    if (task.add_report) arguments.emplace_back("--reporter=list");
  }
  return with_node_plugin(task, command, "playwright", arguments);
}

}  // namespace

Runner runner() {
  return {.name = "playwright",
          .programs = {"playwright test"},
          .producers = {"Playwright"},
          .runtime = node_runtime,
          .repeats = true,
          .halts_scripts = true,
          .plan = plan,
          .skip_list = skip_list,
          .usual_command = {"npx", "playwright", "test"}};
}

}  // namespace deflake::runners::playwright
