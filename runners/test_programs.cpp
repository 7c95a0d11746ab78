#include "runners/test_programs.hpp"

namespace deflake::runners {

bool is_test_program(const std::string& word, const Machine& machine, const Words& signs) {
  return !is_among(program_name(word), {"ctest", "cmake", "bazel"}) && !machine.first_line_of(word).starts_with("#!") &&
         machine.holds_any(word, signs);
}

std::function<bool()> checks_at_exit(const Task& task, const Editor& command) {
  const bool preloaded = contains(command.variable("LD_PRELOAD"), "san") || !command.variable("HEAPCHECK").empty();
  return [preloaded, &machine = task.machine, program = task.words[task.runner_word == unseen ? 0 : task.runner_word]] {
    return preloaded || machine.holds_any(program, {"san_init", "liblsan", "__lsan_"});
  };
}

std::string source_path(std::string_view compiled) {
  const auto whole = replace_all(compiled, "\\", "/");
  std::string_view path = whole;
  consume(path, std::filesystem::current_path().generic_string() + "/");
  return std::string{path};
}

}  // namespace deflake::runners
