#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace deflake::reports {

// Seconds as tools in any locale write them: "1.5", "1.5e-3", "1,234.5", "0,5", "1.234,5", "1.5s", "00:01:02.5".
// A lone comma is a decimal one, since no tool groups thousands and leaves out the fraction.
std::optional<double> parse_seconds(std::string_view text);

// Whole milliseconds; unknown_duration for what is absent, negative or absurd.
std::int32_t to_milliseconds(std::optional<double> seconds);

std::int32_t read_duration(std::string_view seconds);

}  // namespace deflake::reports
