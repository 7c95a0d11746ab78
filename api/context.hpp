#pragma once

#include "api/http.hpp"
#include "api/server_state.hpp"
#include "service/database.hpp"
#include "wire/comparison.hpp"
#include "wire/insights.hpp"
#include "wire/responses.hpp"
#include "wire/settings.hpp"

namespace deflake::api {

// A request that has found its route.
struct Context {
  ServerState& server;
  const service::Service& service;
  Request& request;
  service::Call call;
  const Parameters& query;
  const Parameters& path;

  std::int64_t id() const;  // The path's {id}.
  std::string given(const std::string& name) const { return query.contains(name) ? query.at(name) : ""; }
  wire::Links links() const { return {request.origin + "/projects/" + call.project}; }
  wire::Links api_links() const { return {request.origin + "/api/v1/projects/" + call.project}; }
  Context with(const Parameters& other_query) const { return {server, service, request, call, other_query, path}; }

  template <class T>
  Response respond(const Result<T>& result) const {
    return result ? Response{200, wire::to_json(*result, links())} : problem(result.error());
  }
};

using Handler = Response (*)(const Context&);

// `cursor` and `limit`, for a collection in the order of its ids.
PageRequest read_page(ParameterReader& read);
std::int64_t read_limit(ParameterReader& read);
inline std::string read_reason(ParameterReader& read) { return read.text("reason", 2000); }

// An export sets this parameter, which no request can have, to get all of its rows as one page.
constexpr auto for_export = "(export)";
constexpr std::int64_t most_exported = 100'000;

// The detail of a 503.
std::string storage_failure(const service::Service& service, const service::DatabaseError& error);

}  // namespace deflake::api
