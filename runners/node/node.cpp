#include "runners/jest/node.hpp"

#include "runners/table.hpp"

namespace deflake::runners::node {
namespace {

Result<Plan> plan(const Task& given) {
  auto task = given;
  task.scratch += "/node_modules";  // So that Node's coverage leaves our files out.
  Editor command{task};
  command.write("deflake_node_test.cjs", plugin("deflake_node_test.cjs"));
  command.plan.folders = {task.scratch, task.scratch + "/files"};
  // A few tests meet no threshold.
  if (task.selection.is_only())
    command.take({"--test-coverage-lines", "--test-coverage-branches", "--test-coverage-functions"});
  return with_node_plugin(task, command, "node", {});
}

}  // namespace

Runner runner() {
  return {.name = "node",
          .alias = "node:test",
          .programs = {"node --test", "tsx --test"},
          .runtime = node_runtime,
          .halts_scripts = true,
          .needs_our_report = true,
          .abilities = {.isolates_suites = true},
          .plan = plan,
          .usual_command = {"node", "--test"}};
}

}  // namespace deflake::runners::node
