#pragma once

#include <string_view>

#include "reports/options.hpp"
#include "util/error.hpp"

namespace deflake::reports {

// Takes from the options' budget what reading this UTF-8 text will cost. A parsed document can be many times the size
// of its text, so one made of nothing but tiny elements is refused.
Result<void> reserve_to_read(std::string_view text, const ReadOptions& options);

}  // namespace deflake::reports
