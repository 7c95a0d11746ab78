#pragma once

#include "model/runs/failure.hpp"

namespace deflake::detectors {

// Signatures are stored. Raise this with any change to what signature_of or headline_of returns.
constexpr std::int64_t signature_version = 1;

// Equal for two failures with one error, and different for different errors. Takes what headline_of returns.
Signature signature_of(std::string_view headline);

}  // namespace deflake::detectors
