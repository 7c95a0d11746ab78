#include <algorithm>

#include "client/adapters/adapter.hpp"
#include "model/trackers/outbox.hpp"
#include "util/embedded.hpp"
#include "util/text.hpp"

namespace deflake::cli {

// pytest's own --deselect matches prefixes, and one unknown id as an argument runs nothing. So a plugin selects.
Result<Plan> plan_pytest(const Task& task) {
  const auto& selection = task.selection;
  Editor command{task};
  const auto launcher_end =
      command.launch.words.begin() + static_cast<std::ptrdiff_t>(task.runner_word == unseen ? 0 : task.runner_word);
  const bool ignores_path = std::any_of(command.launch.words.begin(), launcher_end, [](const auto& word) {
    return is_among(word, {"-I", "-E"});
  });
  const bool selects = selection.is_only() || selection.is_except();
  if (ignores_path && selects)
    return fail(Errc::invalid, "under python -I or -E, our plugin cannot load to select tests");
  // Where the plugin might not load and is not needed, it is left out.
  if (!selects && (ignores_path || (task.runner_word == unseen && !task.add_report))) {
    if (task.add_report) command.add({"--junitxml=" + command.report("pytest.xml")});
    return command.finish();
  }
  const fs::path plugin = command.write("plugin/deflake_pytest.py", embedded_helper("deflake_pytest.py"));
  command.set("PYTHONPATH", join_present({variable("PYTHONPATH"), plugin.parent_path().string()}, ":"));
  for (auto word = command.launch.words.begin(); word != launcher_end; ++word) {
    if (word->starts_with("PYTHONPATH=")) word->append(":").append(plugin.parent_path());
  }
  if (selection.is_only() && task.add_report)
    command.take({"--junitxml", "--junit-xml"});  // The first attempt's stays.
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
  if (selects) {
    command.set(selection.is_only() ? "DEFLAKE_PYTEST_ONLY" : "DEFLAKE_PYTEST_SKIP",
                command.write("tests", selection_of(Runner::pytest, selection.tests)));
  }
  return command.finish();
}

}  // namespace deflake::cli
