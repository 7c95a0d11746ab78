#include "runners/test_programs.hpp"

namespace deflake::runners {

bool is_test_program(const std::string& word, const Machine& machine, const Words& signs) {
  return !is_among(program_name(word), {"ctest", "cmake", "bazel"}) && !machine.first_line_of(word).starts_with("#!") &&
         machine.holds_any(word, signs);
}

std::string source_path(std::string_view compiled) {
  const auto whole = replace_all(compiled, "\\", "/");
  std::string_view path = whole;
  consume(path, std::filesystem::current_path().generic_string() + "/");
  return std::string{path};
}

}  // namespace deflake::runners
