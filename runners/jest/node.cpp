#include "runners/jest/node.hpp"

#include "runners/filters.hpp"
#include "runners/jest/package_script.hpp"
#include "runners/request.hpp"
#include "runners/table.hpp"
#include "runners/wrappers/wrappers.hpp"

namespace deflake::runners {
namespace {

// Otherwise arguments at the command's end would go to another program, which may refuse them.
bool may_end_in_runner(const Task& task, std::string_view runner) {
  if (task.runner_word != unseen) return true;
  const auto script = package_script(task.words, task.machine);
  const auto has_it = [&](const auto& runners) { return std::ranges::count(runners, named(runner)) > 0; };
  if (!script || !has_it(runners_behind_wrapper(task.words, task.machine))) return true;
  return has_it(runners_named_in(split(script->text, ";&|\n").back()));
}

}  // namespace

Plan with_node_plugin(const Task& task, Editor& command, std::string_view runner, const Words& arguments) {
  const auto shared = command.write("deflake_node.cjs", plugin("deflake_node.cjs"));
  const auto preload = fmt::format(R"(--require "{}")", escaped(shared, R"("\)"));
  command.set("NODE_OPTIONS", join_present({task.machine.variable("NODE_OPTIONS"), preload}, " "));
  if (!arguments.empty() && may_end_in_runner(task, runner)) command.add(arguments);
  write_request(task, command, {{"runner", runner}, {"preload", preload}, {"arguments", arguments}});
  return command.finish();
}

std::string TitleFilter::except(std::span<const Test> tests) const {
  return "^(?! ?(?:" + join_tests(plainly_named(tests), title_pattern, "|") + ")$)";
}

}  // namespace deflake::runners
