#include "util/system/system.hpp"

#include <clocale>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <unistd.h>

#include "util/text.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems declare it.

namespace deflake {

std::map<std::string, std::string> environment() {
  std::map<std::string, std::string> variables;
  for (auto** entry = environ; *entry != nullptr; ++entry) {
    if (const auto* sign = std::strchr(*entry, '='))
      variables.try_emplace({*entry, static_cast<std::size_t>(sign - *entry)}, sign + 1);
  }
  return variables;
}

std::string variable(const std::string& name) {
  const auto* const value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

std::string find_program(const std::string& word) {
  if (contains(word, "/")) return word;
  const auto path = variable("PATH");
  for (const auto folder : split(path, ":")) {
    const auto file = std::filesystem::path{folder} / word;
    if (std::error_code ignored; access(file.c_str(), X_OK) == 0 && is_regular_file(file, ignored)) return file;
  }
  return "";
}

std::string usual_cache_folder() { return variable("HOME").empty() ? "" : variable("HOME") + "/.cache"; }

std::shared_ptr<void> utf8_on_this_thread() {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, system_name() == "macos" ? "UTF-8" : "C.UTF-8", nullptr);
  return {uselocale(utf8), uselocale};
}

void prepare_standard_streams() {}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb"; }

}  // namespace deflake
