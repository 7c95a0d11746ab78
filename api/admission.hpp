#pragma once

#include "api/routes.hpp"

namespace deflake::api {

constexpr std::string_view sign_in_cookie = "deflake_sign_in";

// Finds out who asks and whether they may, from the request's head alone. Sets its identity, and returns any refusal.
std::optional<Response> check_admission(const Route& route, Request& request, ServerState& server);

}  // namespace deflake::api
