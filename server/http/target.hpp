#pragma once

#include "api/http.hpp"

namespace deflake::server {

// Sets the request's path and query from the target of its first line.
Result<void> parse_target(std::string_view target, api::Request& request);

// Sets its form from its body.
Result<void> parse_form(api::Request& request);

}  // namespace deflake::server
