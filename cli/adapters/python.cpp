#include "cli/adapters/adapter.hpp"
#include "model/embedded.hpp"
#include "model/text.hpp"

namespace deflake::cli {

// pytest's own --deselect matches prefixes, and one unknown id as an argument runs nothing. So a plugin selects.
Result<Plan> plan_pytest(const Task& task) {
  const auto& selection = task.selection;
  Editor command{task};
  const fs::path plugin = command.write("plugin/deflake_pytest.py", embedded_helper("deflake_pytest.py"));
  command.set("PYTHONPATH", join_present({variable("PYTHONPATH"), plugin.parent_path().string()}, ":"));
  if (task.runner_word == unseen) {
    command.set("PYTEST_ADDOPTS", join_present({variable("PYTEST_ADDOPTS"), "-p deflake_pytest"}, " "));
  } else {
    command.add({"-p", "deflake_pytest"});
  }
  const auto folder = command.report("pytest");
  fs::create_directory(folder);
  command.set("DEFLAKE_PYTEST_REPORTS", folder);
  command.set("DEFLAKE_PYTEST_RESULTS", task.add_report ? "1" : "0");
  command.set("DEFLAKE_PYTEST_REPEAT", std::to_string(selection.repeat));
  if (selection.is_only() || selection.is_except()) {
    command.set(selection.is_only() ? "DEFLAKE_PYTEST_ONLY" : "DEFLAKE_PYTEST_SKIP",
                command.write("tests", wire::selection_of(wire::Runner::pytest, selection.tests)));
  }
  return command.finish();
}

}  // namespace deflake::cli
