#include <span>
#include <string_view>
#include <vector>

#include "api/routes.hpp"

namespace deflake::api {

std::span<const Route> routes() {
  using enum Right;
  static const std::vector<std::string_view> of_a_run{run_parameter_names.begin(), run_parameter_names.end()};
  static const std::vector<Route> table{
      {"GET", "/healthz", get_health, none},
      {"GET",
       "/api/v1/projects/{project}/disabled",
       get_disabled,
       read_list,
       {"platform", "at", "fixes", "progress", "format", "suite", "variant", "job", "shard"}},
      {"POST", "/api/v1/projects/{project}/runs", post_run, upload_untrusted, of_a_run, true},
      {"POST", "/api/v1/projects/{project}/verdicts", post_verdict, upload_untrusted, of_a_run, true},
      {"GET", "/api/v1/projects/{project}/runs", get_runs, read, {"cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/runs/{id}", get_run, read},
      {"POST", "/api/v1/projects/{project}/disabled", post_disabled, maintain},
      {"GET", "/api/v1/projects/{project}/disabled/{id}", get_quarantine, read_list},
      {"DELETE", "/api/v1/projects/{project}/disabled/{id}", delete_disabled, maintain, {"platform", "reason"}},
      {"GET",
       "/api/v1/projects/{project}/flaky",
       get_flaky,
       read,
       {"platform", "since", "incidents", "cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/decisions", get_decisions, read, {"after", "cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/incidents", get_incidents, read, {"cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/tests", get_tests, read, {"q", "cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/tests/{id}", get_test, read},
      {"GET", "/api/v1/projects/{project}/commits/{commit}", get_commit, read, {"jobs"}},
      {"GET", "/api/v1/projects/{project}/pulls/{id}", get_pull_request, read, {"jobs"}},
      {"GET", "/api/v1/projects/{project}/held", get_held, read, {"cursor", "limit"}},
      {"POST", "/api/v1/projects/{project}/held/approve", approve_held, maintain},
      {"POST", "/api/v1/projects/{project}/held/reject", reject_held, maintain},
      {"GET", "/api/v1/projects/{project}/settings", get_settings, read},
      {"PATCH", "/api/v1/projects/{project}/settings", change_settings, admin},
      {"PUT", "/api/v1/projects/{project}/settings", change_settings, admin},
      {.method = "GET", .path = "/api/v1/projects", .handler = get_projects, .right = none, .knows_visitor = true},
      {.method = "POST", .path = "/api/v1/tokens", .handler = post_token, .within_own_project = true},
      {.method = "GET", .path = "/api/v1/tokens", .handler = get_tokens, .within_own_project = true},
      {.method = "DELETE", .path = "/api/v1/tokens/{id}", .handler = delete_token, .within_own_project = true},
      {"GET", "/api/v1/openapi.json", get_openapi, none},
      {"GET", "/api/v1/deflake_pytest.py", get_pytest_plugin, none},
      {"GET", "/readyz", get_readiness, none},
      {"GET", "/metrics", get_metrics, read},
      {"GET", "/", get_index, none},
  };
  return table;
}

}  // namespace deflake::api
