#pragma once

#include <string>
#include <string_view>

namespace deflake::reports {

// Text without a terminal's colour codes and other escape sequences.
std::string without_escapes(std::string_view text);

// What a program printed, from a CI log or an issue: without escapes, the timestamp before each line, and the marks
// of quoted text. Lines keep their numbers.
std::string plain_log(std::string_view text);

}  // namespace deflake::reports
