#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// What differs by operating system. The build takes the folders beside this file that fit: windows/, or posix/ with
// linux/ or macos/. All text is UTF-8, and paths are written with forward slashes.
namespace deflake {

#ifdef _WIN32
constexpr bool is_windows = true;
#else
constexpr bool is_windows = false;
#endif
constexpr std::string_view path_list_separator = is_windows ? ";" : ":";
// Linux takes 128 KiB in one, and Windows 32 Ki characters in all.
constexpr std::size_t longest_argument = is_windows ? 24'000 : 130'000;

// As a run's platform: "linux", "macos" or "windows".
std::string system_name();

std::map<std::string, std::string> environment();
// "" where it is unset.
std::string variable(const std::string& name);
// Without a value, it is unset.
void set_variable(const std::string& name, const std::optional<std::string>& value);

// The file that this word runs, or "".
std::string find_program(const std::string& word);
// Our own program's file.
std::string own_program();
// Where the user's programs keep their caches, or "".
std::string usual_cache_folder();

// The C library takes text to be UTF-8 for as long as the result is kept.
std::shared_ptr<void> utf8_on_this_thread();

// From now on the standard streams carry bytes as they are, and a terminal shows UTF-8 and colours.
void prepare_standard_streams();
bool is_terminal(std::FILE* stream);

}  // namespace deflake
