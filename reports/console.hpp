#pragma once

#include <string>
#include <string_view>

namespace deflake::reports {

// Text without a terminal's colour codes and other escape sequences.
std::string without_escapes(std::string_view text);

}  // namespace deflake::reports
