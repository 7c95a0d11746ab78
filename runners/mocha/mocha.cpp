#include "runners/jest/node.hpp"
#include "runners/table.hpp"

namespace deflake::runners::mocha {
namespace {

Result<Plan> plan(const Task& task) {
  Editor command{task};
  const auto path = command.write("deflake_mocha.cjs", plugin("deflake_mocha.cjs"));
  return with_node_plugin(task, command, "mocha", {"--require=" + path});
}

}  // namespace

Runner runner() {
  return {.name = "mocha",
          .programs = {"mocha", "_mocha", "mocha.js"},
          .runtime = node_runtime,
          .halts_scripts = true,
          .needs_our_report = true,
          .abilities = {.sets_order = true},
          .plan = plan,
          .usual_command = {"npx", "mocha"}};
}

}  // namespace deflake::runners::mocha
