#pragma once

#include <cstdint>
#include <string>

#include "api/http.hpp"
#include "api/site.hpp"
#include "model/page.hpp"
#include "model/runs/parameters.hpp"
#include "service/database.hpp"
#include "service/quarantine/disable_list.hpp"
#include "service/service.hpp"
#include "wire/responses.hpp"

namespace deflake::api {

// A request that has found its route.
struct Context {
  Site& site;
  const service::Service& service;
  Request& request;
  service::Call call;
  const Parameters& query;
  const Parameters& path;

  std::int64_t id() const;  // The path's {id}.
  wire::Links links() const { return {request.origin + "/projects/" + call.project}; }
  wire::Links api_links() const { return {request.origin + "/api/v1/projects/" + call.project}; }
  Context with(const Parameters& other_query) const { return {site, service, request, call, other_query, path}; }

  template <class T>
  Response respond(const Result<T>& result) const {
    return result ? Response{200, wire::to_json(*result, links())} : problem(result.error());
  }
};

// `cursor` and `limit`, for a collection in the order of its ids.
PageRequest read_page(ParameterReader& read);
std::int64_t read_limit(ParameterReader& read);

// The detail of a 503.
std::string storage_failure(const service::Service& service, const service::DatabaseError& error);

// meta.cpp
Response get_health(const Context& context);
Response get_readiness(const Context& context);
Response get_metrics(const Context& context);
Response get_openapi(const Context& context);
Response get_projects(const Context& context);

// tokens.cpp
Response post_token(const Context& context);
Response get_tokens(const Context& context);
Response delete_token(const Context& context);

// runs.cpp
Response post_run(const Context& context);
Response post_verdict(const Context& context);
Response get_runs(const Context& context);
Response get_run(const Context& context);
Response get_incidents(const Context& context);

// tests.cpp
Response get_flaky(const Context& context);
Response get_tests(const Context& context);
Response get_test(const Context& context);
Response post_merge(const Context& context);
Response get_owners(const Context& context);
Response put_owners(const Context& context);

// reports.cpp
Response get_overview(const Context& context);
Response get_ranking(const Context& context);
Response get_history(const Context& context);
Response get_comparison(const Context& context);

// runner_lists.cpp
Response get_formatted_list(const Context& context, const service::ListQuery& query, const std::string& format);
Response get_pytest_plugin(const Context& context);

// verdicts.cpp
Response get_commit(const Context& context);
Response get_pull_request(const Context& context);

// settings.cpp
Response get_settings(const Context& context);
Response change_settings(const Context& context);

// integrations.cpp
Response post_import(const Context& context);
Response get_unstable_jobs(const Context& context);
Response get_disabled_jobs(const Context& context);
Response get_channels(const Context& context);
Response post_webhook(const Context& context);

// held.cpp
Response get_held(const Context& context);
Response approve_held(const Context& context);
Response reject_held(const Context& context);

// disabled.cpp
Response get_disabled(const Context& context);
Response get_quarantine(const Context& context);
Response post_disabled(const Context& context);
Response delete_disabled(const Context& context);
Response enable_many(const Context& context);
Response get_decisions(const Context& context);

}  // namespace deflake::api
