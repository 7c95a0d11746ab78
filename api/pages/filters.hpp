#pragma once

#include "util/time.hpp"

namespace deflake::api::pages {

// What a template's `|filter` or `|filter:argument` makes of a value. Empty text is false, coming and going.
std::string apply_filter(std::string_view filter, const std::string& value, TimePoint now);

// "Mar 3", from a time or a date.
std::string describe_day(std::string_view time);

}  // namespace deflake::api::pages
