#pragma once

#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "api/handlers.hpp"
#include "api/http.hpp"
#include "service/service.hpp"

namespace deflake::api {

struct Route {
  std::string_view method;
  std::string_view path;  // As in openapi.json: "{project}" and "{id}" stand for a segment.
  Response (*handler)(const Context&);
  std::vector<std::string_view> parameters;  // All that its query may have.
  bool takes_report = false;                 // Its body may be as large as an upload.

  bool writes() const { return method != "GET"; }
};

std::span<const Route> routes();

// The route for a request, or the reason to refuse it. Needs only the request's head, so that a client is not made
// to send a body for nothing.
std::variant<const Route*, Response> find_route(const Request& request);

// Never throws: a failure of the database or a fault of ours is logged and answered.
Response handle(const Route& route, Request& request, const service::Service& service);

}  // namespace deflake::api
