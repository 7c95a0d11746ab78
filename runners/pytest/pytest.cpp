#include <nlohmann/json.hpp>

#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "runners/table.hpp"
#include "util/json.hpp"
#include "util/regex.hpp"

namespace deflake::runners::pytest {
namespace {

// As the plugin reads it.
std::string line_of(const Test& test) { return ascii_json_text(nlohmann::json::array({test.suite, test.name})); }

Result<std::string> skip_list(std::span<const Test> tests) { return lines_of_tests(tests, line_of); }

// The interpreter in the command, or else the one that pytest's script names.
std::string find_interpreter(const Words& words, std::size_t runner_word, const Machine& machine) {
  static const RE2 shebang{R"(\A#!(?:\S*/env +)?(\S*(?:python|pypy)[\d.]*)(?:\s|$))"};
  for (std::size_t index = 0; index < runner_word; ++index) {
    if (base_name(words[index]).starts_with("py")) return words[index];
  }
  const auto line = machine.first_line_of(words[runner_word]);
  const auto found = groups<1>(shebang, line);
  return std::string{found ? found->front() : python_runtime.program};
}

std::span<std::string> launcher_of(const Task& task, Editor& command) {
  return std::span{command.launch.words}.first(task.runner_word == unseen ? 0 : task.runner_word);
}

void load_plugin(const Task& task, Editor& command) {
  command.write("plugin/deflake_pytest.py", plugin("deflake_pytest.py"));
  const std::string folder = task.scratch / "plugin";
  command.set("PYTHONPATH", join_present({task.machine.variable("PYTHONPATH"), folder}, ":"));
  for (auto& word : launcher_of(task, command)) {
    if (word.starts_with("PYTHONPATH=")) word.append(":").append(folder);
  }
  if (task.runner_word != unseen) return command.add({"-p", "deflake_pytest"});
  command.set("PYTEST_ADDOPTS", join_present({task.machine.variable("PYTEST_ADDOPTS"), "-p deflake_pytest"}, " "));
}

// pytest's own --deselect matches prefixes, and one unknown id as an argument runs nothing. So a plugin selects.
Result<Plan> plan(const Task& task) {
  const auto& selection = task.selection;
  Editor command{task};
  const bool ignores_path = std::ranges::any_of(launcher_of(task, command), [](const auto& word) {
    return is_among(word, {"-I", "-E"});
  });
  if (ignores_path && !selection.is_all())
    return fail(Errc::invalid, "under python -I or -E, our plugin cannot load to select tests");
  // Where the plugin might not load and is not needed, it is left out.
  if (selection.is_all() && (ignores_path || (task.runner_word == unseen && !task.add_report))) {
    if (task.add_report) command.add({"--junitxml=" + command.report("pytest.xml")});
    return command.finish();
  }
  // The first attempt's report stays.
  if (selection.is_only() && task.add_report) command.take({"--junitxml", "--junit-xml"});
  load_plugin(task, command);
  command.set("DEFLAKE_PYTEST_REPORTS", command.plan.folders.emplace_back(command.report("pytest")));
  command.set("DEFLAKE_PYTEST_RESULTS", task.add_report ? "1" : "0");
  command.set("DEFLAKE_PYTEST_REPEAT", std::to_string(selection.repeat));
  if (!selection.is_all()) {
    command.set(selection.is_only() ? "DEFLAKE_PYTEST_ONLY" : "DEFLAKE_PYTEST_SKIP",
                command.write("tests", lines_of_tests(selection.tests, line_of)));
  }
  return command.finish();
}

// The node id, or the nearest that the file and the suite give.
Words reproduce(const Test& test) {
  if (contains(test.selector, "::")) return {"pytest", as_path(test.selector)};
  if (test.file.empty()) return {"pytest", "-k", test.name.substr(0, test.name.find('['))};
  const auto last = test.suite.substr(test.suite.rfind('.') + 1);
  const bool is_class = !last.empty() && last.front() >= 'A' && last.front() <= 'Z';
  return {"pytest", join_present({as_path(test.file), is_class ? last : "", test.name}, "::")};
}

}  // namespace

Runner runner() {
  return {.name = "pytest",
          .programs = {"pytest", "py.test", "pytest-3"},
          .producers = {"pytest"},
          .runtime = python_runtime,
          .find_runtime = find_interpreter,
          .repeats = true,
          .plan = plan,
          .skip_list = skip_list,
          .reproduce = reproduce,
          .claims = [](const Test& test) { return test.file.ends_with(".py") || contains(test.selector, ".py::"); }};
}

}  // namespace deflake::runners::pytest
