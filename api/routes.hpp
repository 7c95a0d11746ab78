#pragma once

#include "api/handlers.hpp"

namespace deflake::api {

struct Route {
  std::string_view method;
  std::string_view path;  // As in openapi.json: "{project}" and "{id}" stand for a segment.
  Handler handler;
  Right right = Right::admin;                // In the path's project, or without one in all.
  std::vector<std::string_view> parameters;  // All that its query may have.
  bool takes_report = false;                 // Its body may be as large as an upload.
  bool within_own_project = false;           // The right is enough in any one project, and the handler keeps to that.
  bool knows_visitor = false;                // It needs no right, but shows more to those who have one.

  bool is_page = false;
  std::string_view table;  // Where its answer has the rows that format=csv gives, such as "jobs/failures".
  bool has_other_formats = false;

  bool writes() const { return method != "GET"; }
};

std::span<const Route> routes();

// The route for a request, or the reason to refuse it. Needs only the request's head, so that a client is not made
// to send a body for nothing.
std::variant<const Route*, Response> find_route(Request& request);

// The reason, if any, why its sender may not make this request. Needs only its head too, and never throws.
std::optional<Response> admit(const Route& route, Request& request, ServerState& server);

// Never throws: a failure of the database or a fault of ours is logged and answered.
Response handle(const Route& route, Request& request, ServerState& server);

}  // namespace deflake::api
