#include "runners/filters.hpp"
#include "runners/jest/node.hpp"
#include "runners/table.hpp"

namespace deflake::runners::vitest {
namespace {

std::string title_pattern(const Test& test) { return replace_all(regex_literal(test.name), " > ", " (?:> )?"); }

constexpr TitleFilter titles{title_pattern};

Result<std::string> skip_list(std::span<const Test> tests) { return as_argument("vitest", titles.except(tests)); }

Result<Plan> plan(const Task& task) {
  Editor command{task};
  command.write("deflake_vitest_file.mjs", plugin("deflake_vitest_file.mjs"));
  Words arguments{"--reporter=" + command.write("deflake_vitest.cjs", plugin("deflake_vitest.cjs")), "--watch=false"};
  if (task.selection.is_only()) arguments.emplace_back("--coverage.enabled=false");
  if (task.selection.in_order) arguments.emplace_back("--no-file-parallelism");
  return with_node_plugin(task, command, "vitest", arguments);
}

}  // namespace

Runner runner() {
  return {.name = "vitest",
          .programs = {"vitest", "vitest.mjs"},
          .producers = {"Vitest"},
          .runtime = node_runtime,
          .halts_scripts = true,
          .abilities = {.isolates_suites = true, .shuffles = 10},
          .plan = plan,
          .skip_list = skip_list,
          .skip_list_has_only_names = true,
          .usual_command = {"npx", "vitest", "run"}};
}

}  // namespace deflake::runners::vitest
