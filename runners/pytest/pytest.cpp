#include <nlohmann/json.hpp>

#include "runners/filters.hpp"
#include "runners/pytest/python.hpp"
#include "runners/table.hpp"
#include "util/json.hpp"

namespace deflake::runners::pytest {
namespace {

// As the plugin reads it.
std::string line_of(const Test& test) { return ascii_json_text(nlohmann::json::array({test.suite, test.name})); }

Result<std::string> skip_list(std::span<const Test> tests) { return lines_of_tests(tests, line_of); }

void load_plugin(const Task& task, Editor& command) {
  command.write("plugin/deflake_pytest.py", plugin("deflake_pytest.py"));
  const auto folder = task.scratch + "/plugin";
  command.replace_variable("PYTHONPATH", join_present({command.variable("PYTHONPATH"), folder}, path_list_separator));
  if (task.runner_word != unseen) return command.add({"-p", "deflake_pytest"});
  command.set("PYTEST_ADDOPTS", join_present({command.variable("PYTEST_ADDOPTS"), "-p deflake_pytest"}, " "));
}

void select_tests(const Task& task, Editor& command) {
  const auto& selection = task.selection;
  const auto name = [&](const std::string& what, const std::vector<Test>& tests) {
    command.set("DEFLAKE_PYTEST_" + what, command.write(to_lower(what), lines_of_tests(tests, line_of)));
  };
  if (selection.first != nullptr) command.set("DEFLAKE_PYTEST_AGAIN", "1");
  if (selection.is_only()) {
    name("ONLY", selection.tests);
    if (selection.in_order) {
      std::string lines;
      for (const auto& test : selection.tests) lines += line_of(test) + "\n";
      command.set("DEFLAKE_PYTEST_ORDER", command.write("order", lines));
    }
    command.set("DEFLAKE_PYTEST_REPEAT", std::to_string(selection.repeat));
    if (task.is_repeat && selection.first != nullptr) command.set("DEFLAKE_PYTEST_NARROW", "1");
    if (task.runner_word == unseen) command.set("DEFLAKE_PYTEST_HALT", task.is_only_launch ? "anyway" : "1");
    return;
  }
  // Excused tests still run, since a threshold of coverage counts on them.
  if (selection.leaves_out_excused()) name("MUTE", selection.tests);
  if (const auto& listed = selection.first != nullptr ? *selection.first : selection; listed.is_except())
    name("SKIP", listed.tests);
}

void set_seeds(const Task& task, Editor& command) {
  if (set_hash_seed(task, command)) command.set("DEFLAKE_PYTEST_HASH_SEED", std::to_string(task.fresh_seed));
  for (const auto& [kind, name] : {std::pair{SeedKind::order, "ORDER"}, {SeedKind::random, "RANDOM"}}) {
    if (const auto seed = task.selection.seed(kind))
      command.set(fmt::format("DEFLAKE_PYTEST_{}_SEED", name), std::to_string(*seed));
  }
}

Plan plan_without_plugin(const Task& task, Editor& command) {
  command.plan.account.other_checks = true;
  if (!task.add_report) return command.finish();
  if (const auto own = command.value_of({"--junitxml", "--junit-xml"}); !own.empty()) {
    command.plan.reports.push_back(own);
  } else {
    command.add({"--junitxml=" + command.report("pytest.xml")});
  }
  return command.finish();
}

// pytest's own --deselect matches prefixes, and one unknown id as an argument runs nothing. So a plugin selects.
Result<Plan> plan(const Task& task) {
  Editor command{task};
  const auto launcher = std::span{task.words}.first(task.runner_word == unseen ? 0 : task.runner_word);
  const bool ignores_path = std::ranges::any_of(launcher, [](const auto& word) {
    return is_among(word, {"-I", "-E"});
  });
  if (ignores_path && !task.selection.is_all())
    return fail(Errc::invalid, "under python -I or -E, our plugin cannot load to select tests");
  // Where the plugin might not load and is not needed, it is left out.
  if (task.selection.is_all() && (ignores_path || (task.runner_word == unseen && !task.add_report)))
    return plan_without_plugin(task, command);
  load_plugin(task, command);
  command.set("DEFLAKE_PYTEST_LAUNCHES", command.launch_folder());
  if (!task.add_report) command.set("DEFLAKE_PYTEST_RESULTS", "0");
  select_tests(task, command);
  set_seeds(task, command);
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "pytest",
          .programs = {"pytest", "py.test", "pytest-3"},
          .producers = {"pytest"},
          .runtime = python_runtime,
          .find_runtime = find_interpreter,
          .failure_codes = {1, 2},  // The second is that of an early stop under xdist or --stepwise.
          .repeats = true,
          .halts_scripts = true,
          .abilities = {.sets_order = true, .interleaves = true, .seeds = {SeedKind::hash, SeedKind::random}},
          .plan = plan,
          .skip_list = skip_list,
          .variables_of_copy = python_path_of_copy,
          .usual_command = {"pytest"},
          .claims = [](const Test& test) { return test.file.ends_with(".py") || contains(test.selector, ".py::"); }};
}

}  // namespace deflake::runners::pytest
