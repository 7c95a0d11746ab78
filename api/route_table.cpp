#include <iterator>

#include "api/pages/pages.hpp"
#include "model/runs/run_parameters.hpp"

namespace deflake::api {
namespace {

using enum Right;
using Names = std::vector<std::string_view>;

// A route that reads, and whose `rows` can be had as CSV.
Route table(std::string_view path, Handler handler, Names parameters, std::string_view rows = "items") {
  parameters.emplace_back("format");
  return {.method = "GET",
          .path = path,
          .handler = handler,
          .right = read,
          .parameters = std::move(parameters),
          .table = rows};
}

Route with_formats(Route route, Right right) {
  route.has_other_formats = true;
  route.right = right;
  return route;
}

std::vector<Route> all_routes() {
  const Names of_a_run{run_parameter_names.begin(), run_parameter_names.end()};
  std::vector<Route> all{
      {"GET", "/healthz", get_health, none},
      with_formats(
          table("/api/v1/projects/{project}/disabled", get_disabled,
                {"platform", "at", "fixes", "progress", "owner", "q", "suite", "variant", "job", "shard", "folder"}),
          read_list),
      {"POST", "/api/v1/projects/{project}/runs", post_run, upload_untrusted, of_a_run, true},
      {"POST", "/api/v1/projects/{project}/verdicts", post_verdict, upload_untrusted, of_a_run, true},
      table("/api/v1/projects/{project}/runs", get_runs, {"platform", "branch", "commit", "ok", "cursor", "limit"}),
      table("/api/v1/projects/{project}/runs/{id}", get_run, {"limit", "advice"}, "verdict/failures"),
      {"GET", "/api/v1/projects/{project}/runs/{id}/recipe", get_recipe, read},
      {"DELETE", "/api/v1/projects/{project}/runs/{id}", delete_run, maintain, {"reason"}},
      {"POST", "/api/v1/projects/{project}/runs/void", post_void, maintain},
      {"POST", "/api/v1/projects/{project}/disabled", post_disabled, maintain},
      {"POST", "/api/v1/projects/{project}/disabled/enable", enable_many, maintain},
      {"GET", "/api/v1/projects/{project}/disabled/{id}", get_quarantine, read},
      {"DELETE", "/api/v1/projects/{project}/disabled/{id}", delete_disabled, maintain, {"platform", "reason"}},
      table("/api/v1/projects/{project}/flaky", get_flaky, {"platform", "since", "incidents", "cursor", "limit"}),
      table("/api/v1/projects/{project}/decisions", get_decisions,
            {"after", "newest_first", "action", "platform", "test", "quarantine", "cursor", "limit"}),
      table("/api/v1/projects/{project}/incidents", get_incidents, {"cursor", "limit"}),
      table("/api/v1/projects/{project}/tests", get_tests, {"q", "cursor", "limit"}),
      {"GET", "/api/v1/projects/{project}/tests/{id}", get_test, read},
      table("/api/v1/projects/{project}/tests/{id}/history", get_history, {"platform", "trunk", "before"},
            "platforms/cells"),
      {"POST", "/api/v1/projects/{project}/tests/{id}/diagnoses", post_diagnosis, upload},
      {"POST", "/api/v1/projects/{project}/tests/{id}/trials", post_trial, upload},
      {"POST", "/api/v1/projects/{project}/tests/{id}/merge", post_merge, maintain},
      {"DELETE", "/api/v1/projects/{project}/tests/{id}/merge", delete_merge, maintain, {"reason"}},
      table("/api/v1/projects/{project}/overview", get_overview, {"platform", "days"}, "days"),
      table("/api/v1/projects/{project}/ranking", get_ranking,
            {"platform", "days", "q", "owner", "state", "sort", "unfold", "cursor", "limit"}),
      with_formats(
          table("/api/v1/projects/{project}/compare", get_comparison, {"runs", "platforms", "commit"}, "files"), read),
      table("/api/v1/projects/{project}/compare/tests", get_compared_tests, {"runs", "platforms", "commit"}),
      table("/api/v1/projects/{project}/landmarks", get_landmarks, {"q"}),
      table("/api/v1/projects/{project}/owners/summary", get_owner_summaries, {"platform", "days"}),
      table("/api/v1/projects/{project}/owners/report", get_owner_report, {"owner", "platform", "days"}, "weeks"),
      {"POST", "/api/v1/projects/{project}/disabled/import", post_import, maintain},
      {"GET", "/api/v1/projects/{project}/unstable-jobs.json", get_unstable_jobs, read_list},
      {"GET", "/api/v1/projects/{project}/disabled-jobs.json", get_disabled_jobs, read_list},
      table("/api/v1/projects/{project}/channels", get_channels, {}),
      {"POST", "/api/v1/projects/{project}/channels/test", post_test_message, admin, {"name"}},
      {"POST", "/api/v1/projects/{project}/tracker/webhook", post_webhook, none},
      {"GET", "/api/v1/projects/{project}/owners", get_owners, read},
      {"PUT", "/api/v1/projects/{project}/owners", put_owners, upload, {"root"}},
      table("/api/v1/projects/{project}/commits/{commit}", get_commit, {"jobs", "limit", "advice", "as_status"},
            "jobs/failures"),
      table("/api/v1/projects/{project}/pulls/{id}", get_pull_request, {"jobs", "head", "limit", "advice", "as_status"},
            "jobs/failures"),
      {"POST", "/api/v1/projects/{project}/waivers", post_waiver, maintain},
      table("/api/v1/projects/{project}/held", get_held, {"platform", "owner", "q", "cursor", "limit"}),
      {"POST", "/api/v1/projects/{project}/held/approve", approve_held, maintain},
      {"POST", "/api/v1/projects/{project}/held/reject", reject_held, maintain},
      {"GET", "/api/v1/projects/{project}/settings", get_settings, read},
      {"PATCH", "/api/v1/projects/{project}/settings", change_settings, admin},
      {"PUT", "/api/v1/projects/{project}/settings", change_settings, admin},
      {"POST", "/api/v1/projects/{project}/scrub", post_scrub, admin},
      {"DELETE", "/api/v1/projects/{project}", delete_project, admin, {"confirm", "reason"}},
      {.method = "GET", .path = "/api/v1/events", .handler = get_events, .right = none, .knows_visitor = true},
      {.method = "GET", .path = "/api/v1/projects", .handler = get_projects, .right = none, .knows_visitor = true},
      {.method = "POST", .path = "/api/v1/tokens", .handler = post_token, .within_own_project = true},
      {.method = "GET", .path = "/api/v1/tokens", .handler = get_tokens, .within_own_project = true},
      {.method = "DELETE", .path = "/api/v1/tokens/{id}", .handler = delete_token, .within_own_project = true},
      {"GET", "/api/v1/openapi.json", get_openapi, none},
      {"GET", "/api/v1/deflake_pytest.py", get_pytest_plugin, none},
      {"GET", "/install.sh", get_install_sh, none},
      {"GET", "/install.ps1", get_install_ps1, none},
      {"GET", "/clients/{file}", get_client, none},
      {"GET", "/readyz", get_readiness, none},
      {"GET", "/metrics", get_metrics, read},
  };
  std::ranges::move(pages::routes(), std::back_inserter(all));
  return all;
}

}  // namespace

std::span<const Route> routes() {
  static const auto all = all_routes();
  return all;
}

}  // namespace deflake::api
