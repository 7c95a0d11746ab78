#pragma once

#include <string_view>

#include "reports/builder.hpp"

namespace deflake::reports {

void read_native(std::string_view text, Builder& out);

}  // namespace deflake::reports
