#include "runners/jest/node.hpp"

#include <nlohmann/json.hpp>

#include "runners/filters.hpp"
#include "runners/jest/package_script.hpp"
#include "runners/table.hpp"
#include "util/json.hpp"

namespace deflake::runners {
namespace {

// Otherwise arguments at the command's end would go to another program, which may refuse them.
bool may_end_in_runner(const Task& task, std::string_view runner) {
  if (task.runner_word != unseen) return true;
  if (base_name(task.words.front()) == "make") return false;
  const auto script = package_script(task.words, task.machine);
  if (!script || !contains(script->text, runner)) return true;
  return contains(split(script->text, ";&|\n").back(), runner);
}

nlohmann::json described(const Selection& selection) {
  auto tests = nlohmann::json::array();
  for (const auto& test : selection.tests)
    tests.push_back({{"folder", test.folder}, {"file", test.file}, {"suite", test.suite}, {"name", test.name}});
  return {{"mode", selection.is_all()    ? "all"
                   : selection.is_only() ? "only"
                                         : "except"},
          {"tests", tests},
          {"in_order", selection.in_order},
          {"order_seed", selection.seeds.contains(SeedKind::order) ? nlohmann::json(selection.seeds.at(SeedKind::order))
                                                                   : nlohmann::json{}}};
}

}  // namespace

Plan with_node_plugin(const Task& task, Editor& command, std::string_view runner, const Words& arguments) {
  const auto shared = command.write("deflake_node.cjs", plugin("deflake_node.cjs"));
  const auto preload = fmt::format(R"(--require "{}")", escaped(shared, R"("\)"));
  command.set("NODE_OPTIONS", join_present({task.machine.variable("NODE_OPTIONS"), preload}, " "));
  if (may_end_in_runner(task, runner)) command.add(arguments);
  command.plan.launch_folder = task.scratch / "launches";

  auto request = described(task.selection);
  request.update({{"runner", runner},
                  {"preload", preload},
                  {"arguments", arguments},
                  {"cwd", std::filesystem::current_path()},
                  {"folder", command.plan.launch_folder},
                  {"add_report", task.add_report},
                  {"halts_script", task.selection.is_only() && task.runner_word == unseen}});
  command.write("request.json", json_text(request));
  return command.finish();
}

std::string TitleFilter::except(std::span<const Test> tests) const {
  return "^(?! ?(?:" + join_tests(plainly_named(tests), title_pattern, "|") + ")$)";
}

}  // namespace deflake::runners
