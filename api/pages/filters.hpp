#pragma once

#include "util/time.hpp"

namespace deflake::api::pages {

// What a template's `|filter` or `|filter:argument` makes of a value. Empty text is false, coming and going.
std::string apply_filter(std::string_view filter, const std::string& value, TimePoint now);

// "250 ms", "1.5 s", "12 min", "3.2 h".
std::string describe_seconds(double seconds);
// "Mar 3", from a time or a date.
std::string describe_day(std::string_view time);

}  // namespace deflake::api::pages
