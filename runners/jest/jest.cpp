#include "runners/filters.hpp"
#include "runners/jest/node.hpp"
#include "runners/table.hpp"

namespace deflake::runners::jest {
namespace {

constexpr TitleFilter titles{[](const Test& test) { return regex_literal(trim(test.name)); }};

Result<std::string> skip_list(std::span<const Test> tests) { return as_argument("jest", titles.except(tests)); }

// The plugin takes its argument away again. That is only for where NODE_OPTIONS does not reach Jest.
Result<Plan> plan(const Task& task) {
  Editor command{task};
  command.write("deflake_jest_file.cjs", plugin("deflake_jest_file.cjs"));
  const auto path = command.write("deflake_jest.cjs", plugin("deflake_jest.cjs"));
  return with_node_plugin(task, command, "jest", {"--testSequencer=" + path});
}

}  // namespace

Runner runner() {
  return {.name = "jest",
          .programs = {"jest", "jest.js"},
          .producers = {"Jest"},
          .runtime = node_runtime,
          .halts_scripts = true,
          .abilities = {.sets_order = true, .isolates_suites = true},
          .plan = plan,
          .skip_list = skip_list,
          .skip_list_has_only_names = true,
          .usual_command = {"npx", "jest"}};
}

}  // namespace deflake::runners::jest
