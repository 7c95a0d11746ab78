#include "runners/wrappers/wrappers.hpp"

#include <nlohmann/json.hpp>

#include "runners/editor.hpp"
#include "runners/jest/package_script.hpp"
#include "runners/table.hpp"
#include "runners/wrappers/makefile.hpp"
#include "util/json.hpp"
#include "util/regex.hpp"

namespace deflake::runners {
namespace {

std::string first_of_files(const Machine& machine, const std::filesystem::path& folder, const Words& names) {
  for (const auto& name : names) {
    if (auto text = machine.content_of((folder / name).generic_string()); !text.empty()) return text;
  }
  return "";
}

std::string recipes_of_make(Editor command, const Machine& machine) {
  const auto folder = command.value_of({"-C", "--directory"});
  const auto file = command.value_of({"-f", "--file"});
  auto targets = command.take_arguments([](std::string_view option) { return is_among(option, {"-C", "-f"}); });
  std::erase_if(targets, [](const auto& word) { return contains(word, "=") || parse_integer(word); });
  const auto names = file.empty() ? Words{"GNUmakefile", "makefile", "Makefile"} : Words{file};
  return recipes_in(first_of_files(machine, folder, names), targets);
}

bool takes_no_value(std::string_view /*option*/) { return false; }

// A Rakefile is a program, so only its usual tasks are known.
std::string task_of_rake(Editor command, const Machine& machine) {
  const auto tasks = command.take_arguments(takes_no_value);
  const bool is_usual = tasks.empty() || is_among(tasks.front(), {"default", "spec", "rspec", "test"});
  return is_usual && contains(machine.content_of("Rakefile"), "RSpec::Core::RakeTask") ? "rspec" : "";
}

std::string script_of_composer(Editor command, const Machine& machine) {
  auto names = command.take_arguments(takes_no_value);
  std::erase_if(names, [](const std::string& word) { return is_among(word, {"run", "run-script"}); });
  auto package = nlohmann::json::parse(machine.content_of("composer.json"), nullptr, false);
  if (names.empty() || !package.is_object() || !package["scripts"].is_object()) return "";
  std::string commands;
  // "@name" stands for another script.
  for (names.resize(1); !names.empty();) {
    const auto script = std::exchange(package["scripts"][names.back()], {});
    names.pop_back();
    for (const auto& each : script) {
      const std::string line = each.is_string() ? each : "";
      commands += line + "\n";
      if (line.starts_with('@')) names.push_back(line.substr(1, line.find(' ') - 1));
    }
  }
  return commands;
}

// Each with the lines that continue it. What an environment merely depends on is no sign of its runner.
std::string commands_of_tox(std::string_view settings) {
  static const RE2 commands{R"((?m)^commands *=(.*(?:\n[ \t].*|\n\r?$)*))"};
  re2::StringPiece rest{settings.data(), settings.size()};
  std::string all;
  for (std::string found; RE2::FindAndConsume(&rest, commands, &found);) all += found + "\n";
  return all;
}

std::string text_of_wrapper(const Words& words, const Machine& machine) {
  if (const auto script = package_script(words, machine)) return script->text;
  const auto word = word_of_wrapper(words);
  if (word == unseen) return "";
  const Editor command{{words, word, {}, "", false, machine}};
  const auto name = program_name(words[word]);
  if (name.ends_with("make")) return recipes_of_make(command, machine);
  if (name == "rake") return task_of_rake(command, machine);
  if (name == "composer") return script_of_composer(command, machine);
  if (name == "nox") return first_of_files(machine, "", {command.value_of({"-f", "--noxfile"}), "noxfile.py"});
  std::string commands;
  for (const auto& file :
       Words{command.value_of({"-c", "--conf"}), "tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"}) {
    if (commands.empty()) commands = commands_of_tox(machine.content_of(file));
  }
  return commands;
}

// tox gives its commands only the variables that it is told to. So it gets a plugin, which adds the plan's.
void pass_variables_through_tox(const Task& task, Editor& command) {
  nlohmann::json added = nlohmann::json::object();
  for (const auto& [name, value] : std::exchange(command.launch.environment, {})) {
    const auto own = command.variable(name);
    if (name != "PATH") added[name] = own.empty() || !contains(value, own) ? value : replace_all(value, own, "");
  }
  command.write("tox/variables.json", json_text(added));
  command.write("tox/deflake_tox.py", plugin("deflake_tox.py"));
  command.write("tox/deflake_tox-0.dist-info/METADATA", "Metadata-Version: 2.1\nName: deflake-tox\nVersion: 0\n");
  command.write("tox/deflake_tox-0.dist-info/entry_points.txt", "[tox]\ndeflake = deflake_tox\n");
  command.replace_variable("PYTHONPATH",
                           join_present({command.variable("PYTHONPATH"), task.scratch + "/tox"}, path_list_separator));
}

// The wrapper would take these for its own.
void hand_on_arguments(const Runner& runner, const Task& task, Editor& command, const Words& arguments) {
  if (const std::string name{runner.make_variable};
      !name.empty() && contains(text_of_wrapper(task.words, task.machine), fmt::format("$({})", name))) {
    return command.set(name,
                       join_present({command.variable(name), replace_all(shell_command(arguments), "$", "$$")}, " "));
  }
  for (const auto entry : runner.programs) {
    const auto parts = split(entry, " ");
    const auto pattern = parts.size() == 1 ? "*" : fmt::format(R"(*" {} "*)", parts.back());
    command.intercept(std::string{runner.parent_program.empty() ? parts.front() : runner.parent_program},
                      fmt::format(R"(case " $* " in {}) set -- "$@" {} ;; esac)", pattern, shell_command(arguments)));
  }
}

bool is_started_once(const Runner& runner, const Task& task) {
  static const RE2 more{R"(\b(?:for|foreach|while|xargs|MAKE|make|npm|yarn|pnpm)\b)"};
  const auto text = text_of_wrapper(task.words, task.machine);
  const auto starts_it = [&](std::string_view command) {
    return std::ranges::count(runners_named_in(command), &runner) > 0;
  };
  return std::ranges::count_if(split(text, "\n;&|"), starts_it) == 1 && !finds(more, text);
}

}  // namespace

std::vector<const Runner*> runners_behind_wrapper(const Words& words, const Machine& machine) {
  const auto text = text_of_wrapper(words, machine);
  auto found = runners_named_in(text);
  if (!found.empty()) return found;
  // It may start another wrapper, which is then taken to do its usual work.
  const auto views = split(text, " \t\n;&@");
  const Words inner{views.begin(), views.end()};
  for (auto word = inner.begin(); word != inner.end() && found.empty(); ++word) {
    if (!is_among(*word, {"npm", "yarn", "pnpm", "nox", "rake"})) continue;
    const auto length = word + 1 != inner.end() && word[1] == "run" ? 3 : 2;
    found =
        runners_named_in(text_of_wrapper({word, word + std::min<std::ptrdiff_t>(length, inner.end() - word)}, machine));
  }
  return found;
}

Result<Plan> plan_through_wrapper(const Runner& runner, Task task) {
  task.is_wrapped = is_wrapped(task.words, {&runner, task.runner_word}, task.machine);
  task.is_only_launch = task.runner_word != unseen || is_started_once(runner, task);
  auto plan = runner.plan(task);
  const auto word = task.runner_word == unseen ? word_of_wrapper(task.words) : unseen;
  if (!plan || word == unseen) return plan;
  if (plan->launches.size() != 1) return fail(Errc::invalid, "these tests take several launches of {}", runner.name);
  Editor command{task};
  command.launch = plan->launches.front();
  command.plan = std::move(*plan);
  auto& words = command.launch.words;
  const Words added{words.begin() + std::ssize(task.words), words.end()};
  // What follows "--" is for the runner, so a wrapper that has one takes more.
  if (!added.empty() && std::ranges::count(task.words, "--") == 0) {
    words.resize(task.words.size());
    hand_on_arguments(runner, task, command, added);
  }
  if (program_name(task.words[word]) == "tox") pass_variables_through_tox(task, command);
  return command.finish();
}

}  // namespace deflake::runners
