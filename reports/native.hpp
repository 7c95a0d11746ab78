#pragma once

#include <string_view>

#include "reports/builder.hpp"
#include "reports/json.hpp"

namespace deflake::reports {

// Whether it is an object with "results", an array of results, or one result.
bool is_native(Json document);

void read_native(Json document, Builder& out);

// JSON Lines: a result on each line. The first may hold the run's parameters instead.
void read_native_lines(std::string_view text, Builder& out);

}  // namespace deflake::reports
