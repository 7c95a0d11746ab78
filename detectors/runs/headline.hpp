#pragma once

#include <string>
#include <string_view>

namespace deflake::detectors {

// The part of a failure's text that says what went wrong: its message, or else the telling lines of its trace.
// Stack frames, source excerpts and the logs around the error are left out.
std::string headline_of(std::string_view message, std::string_view trace);

}  // namespace deflake::detectors
