#pragma once

#include "model/insights/history.hpp"

namespace deflake::insights {

// Nullopt without a numeric mismatch. `platforms` are those that the test is known to run on.
std::optional<NumericAdvice> advise_on_tolerance(std::span<const PastFailure> failures, const Platforms& platforms);

}  // namespace deflake::insights
