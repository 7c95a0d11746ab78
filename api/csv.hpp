#pragma once

#include "api/routes.hpp"

namespace deflake::api {

// Answers `format=csv`: the route's table from all of its pages, with cells that a spreadsheet leaves as they are.
Response export_csv(const Route& route, const Context& context);

}  // namespace deflake::api
