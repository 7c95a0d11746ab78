#pragma once

#include <optional>
#include <string>
#include <vector>

// The rules of Windows' command lines. They are only text, so every system builds and tests them. The first word is the
// program's file.
namespace deflake::windows {

// The arguments for cmd.exe, verbatim, where the program is a batch file or cmd.exe with one line to run.
std::optional<std::string> line_for_cmd(const std::vector<std::string>& words);

// Why the program would not get these words whole.
std::optional<std::string> why_unfit(const std::vector<std::string>& words);

}  // namespace deflake::windows
