#pragma once

#include <string>
#include <string_view>

namespace deflake::reports {

// Text without a terminal's colour codes and other escape sequences.
std::string without_escapes(std::string_view text);

// What a program printed, from a CI log or an issue: without escapes, the timestamp before each line, and the marks
// of quoted text. Lines keep their numbers.
std::string plain_log(std::string_view text);

class Builder;

// A Python run that dies early prints no closing line, and so would go unseen after one that did.
void check_for_python_crash(std::string_view line, Builder& out);

}  // namespace deflake::reports
