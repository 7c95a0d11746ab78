#include "runners/pytest/python.hpp"

#include "util/regex.hpp"

namespace deflake::runners {
namespace {

// Such a launcher may read a seed from a file, and leave that unused where the variable is set already.
bool may_set_variables(std::string_view word) {
  return is_among(program_name(word), {"pipenv", "pdm", "hatch", "poetry"}) || word.starts_with("--env-file");
}

}  // namespace

std::string find_interpreter(const Words& words, std::size_t runner_word, const Machine& machine) {
  static const RE2 shebang{R"(\A#!(?:\S*/env +)?(\S*(?:python|pypy)[\d.]*)(?:\s|$))"};
  for (std::size_t index = 0; index < runner_word; ++index) {
    if (program_name(words[index]).starts_with("py")) return words[index];
  }
  const auto line = machine.first_line_of(words[runner_word]);
  const auto found = groups<1>(shebang, line);
  return std::string{found ? found->front() : python_runtime.program};
}

bool set_hash_seed(const Task& task, Editor& command) {
  if (const auto seed = task.selection.seed(SeedKind::hash)) {
    command.replace_variable("PYTHONHASHSEED", std::to_string(*seed));
    return false;
  }
  if (task.fresh_seed == 0 || task.runner_word == unseen || !command.variable("PYTHONHASHSEED").empty() ||
      std::ranges::any_of(std::span{task.words}.first(task.runner_word), may_set_variables))
    return false;
  command.set("PYTHONHASHSEED", std::to_string(task.fresh_seed));
  return true;
}

// Each changed module's package comes first on the path. Any folder around that may be a namespace package.
std::map<std::string, std::string> python_path_of_copy(const std::filesystem::path& copy, const Words& changed,
                                                       const Machine& machine) {
  std::set<std::string> roots;
  for (const auto& path : changed) {
    if (!path.ends_with(".py")) continue;
    auto folder = (copy / path).parent_path();
    while (folder != copy && !machine.files_like((folder / "__init__.py").generic_string()).empty())
      folder = folder.parent_path();
    for (; folder != copy; folder = folder.parent_path()) roots.insert(folder.generic_string());
    roots.insert(copy.generic_string());
  }
  return {{"PYTHONPATH",
           join_present({join(roots, path_list_separator), machine.variable("PYTHONPATH")}, path_list_separator)}};
}

}  // namespace deflake::runners
