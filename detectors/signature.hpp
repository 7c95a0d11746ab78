#pragma once

#include <string>
#include <string_view>

#include "model/failure.hpp"

namespace deflake::detectors {

// Signatures are stored. Raise this with any change to what signature_of returns.
constexpr std::int64_t signature_version = 1;

// The part of a failure's text that says what went wrong: its message, or else the telling lines of its trace.
std::string headline_of(std::string_view message, std::string_view trace);

// Equal for two occurrences of one error, and different for different errors.
Signature signature_of(std::string_view message, std::string_view trace);

}  // namespace deflake::detectors
