#include "util/system/system.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <filesystem>

#include <fcntl.h>
#include <io.h>
#include <uv.h>

#include "util/text.hpp"

namespace deflake {
namespace {

constexpr std::size_t longest_text = std::size_t{32'768} * 3;  // Of a path or a variable, in UTF-8.

// Beside npx.cmd lies a script named npx, which is for other shells.
std::string program_at(const std::filesystem::path& path) {
  const bool is_whole = is_among(to_lower(path.extension().string()), {".com", ".exe", ".bat", ".cmd"});
  for (const std::string_view ending : {"", ".com", ".exe", ".bat", ".cmd"}) {
    auto file = path.generic_string().append(ending);
    if (std::error_code ignored; (is_whole || !ending.empty()) && std::filesystem::is_regular_file(file, ignored))
      return file;
  }
  return "";
}

}  // namespace

std::string system_name() { return "windows"; }

std::map<std::string, std::string> environment() {
  std::map<std::string, std::string> variables;
  uv_env_item_t* items = nullptr;
  int count = 0;
  if (uv_os_environ(&items, &count) != 0) return variables;
  for (const auto& item : std::span{items, static_cast<std::size_t>(count)}) variables[item.name] = item.value;
  uv_os_free_environ(items, count);
  return variables;
}

std::string variable(const std::string& name) {
  std::string value(longest_text, '\0');
  auto size = value.size();
  return uv_os_getenv(name.c_str(), value.data(), &size) == 0 ? value.substr(0, size) : "";
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  value ? uv_os_setenv(name.c_str(), value->c_str()) : uv_os_unsetenv(name.c_str());
}

// The working folder comes last, so that a checkout's git.cmd is not taken for git.
std::string find_program(const std::string& word) {
  const auto path = word.find_first_of("/\\") == std::string::npos ? replace_all(variable("PATH"), "\"", "") : "";
  for (const auto folder : split(path, ";")) {
    if (auto file = program_at(std::filesystem::path{folder} / word); !file.empty()) return file;
  }
  return program_at(word);
}

std::string own_program() {
  std::string path(longest_text, '\0');
  auto size = path.size();
  return uv_exepath(path.data(), &size) == 0 ? replace_all(path.substr(0, size), "\\", "/") : "";
}

std::string usual_cache_folder() { return variable("LOCALAPPDATA"); }

std::shared_ptr<void> utf8_on_this_thread() {
  [[maybe_unused]] static const auto* const for_all_threads = std::setlocale(LC_CTYPE, ".65001");
  return nullptr;
}

void prepare_standard_streams() {
  for (auto* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  for (const auto stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    DWORD mode = 0;
    if (GetConsoleMode(GetStdHandle(stream), &mode) == 0) continue;
    SetConsoleMode(GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    SetConsoleOutputCP(CP_UTF8);
  }
}

bool is_terminal(std::FILE* stream) { return uv_guess_handle(_fileno(stream)) == UV_TTY; }

}  // namespace deflake
