#include "api/pages/pages.hpp"

#include "api/pages/templates.hpp"
#include "api/pages/view.hpp"

namespace deflake::api::pages {
namespace {

Response get_asset(const Context& context) {
  const auto& name = context.path.at("file");
  const auto* const type = name.ends_with(".css")   ? "text/css; charset=utf-8"
                           : name.ends_with(".js")  ? "text/javascript; charset=utf-8"
                           : name.ends_with(".svg") ? "image/svg+xml"
                                                    : nullptr;
  const auto content = page_file(name);
  if (type == nullptr || !content) return problem(404, "There is no such file");
  return {200,
          std::string{*content},
          type,
          {{"Cache-Control", context.query.contains("v") ? "max-age=31536000, immutable" : "no-cache"}}};
}

}  // namespace

std::vector<Route> routes() {
  using enum Right;
  std::vector<Route> table{
      {"GET", "/", show_projects, none},
      {"GET", "/projects/{project}", show_project, read, {"q", "state", "sort", "cursor"}},
      {"GET", "/projects/{project}/search", show_search, read, {"q", "cursor"}},
      {"GET", "/projects/{project}/owners", show_owners, read, {"sort", "cursor", "list_cursor"}},
      {"GET", "/projects/{project}/tests/{id}", show_test, read, {"trunk", "before", "successor", "cursor", "into"}},
      {"GET", "/projects/{project}/disabled", show_disabled, read, {"q", "list_cursor", "held_cursor"}},
      {"GET", "/projects/{project}/disabled/{id}", show_quarantine, read},
      {"GET", "/projects/{project}/decisions", show_decisions, read, {"action", "quarantine", "test", "cursor"}},
      {"GET", "/projects/{project}/incidents", show_incidents, read, {"cursor"}},
      {"GET", "/projects/{project}/integrations", show_integrations, read},
      {"GET", "/projects/{project}/runs", show_runs, read, {"branch", "commit", "ok", "cursor"}},
      {"GET", "/projects/{project}/runs/{id}", show_run, read},
      {"GET", "/projects/{project}/commits/{commit}", show_commit, read, {"jobs"}},
      {"GET", "/projects/{project}/pulls/{id}", show_pull_request, read, {"jobs", "head"}},
      {"GET", "/projects/{project}/compare", show_comparison, read, {"runs", "platforms", "commit"}},
      {"GET", "/projects/{project}/undo", show_undo, maintain, {"job", "commit", "token", "since"}},
      {"GET", "/projects/{project}/settings", show_settings, read},
      {"GET", "/projects/{project}/tokens", show_tokens, admin, {"revoke"}},
      {"POST", "/projects/{project}/settings", submit_setting, admin},
      {"POST", "/projects/{project}/integrations", submit_test_message, admin},
      {"GET", "/tokens", show_tokens, admin, {"revoke", "done"}},
      {"POST", "/tokens", submit_token, admin},
      {"POST", "/tokens/{id}/revoke", submit_revocation, admin},
      {"POST", "/projects/{project}/runs/void", submit_void, maintain},
      {"POST", "/projects/{project}/tests/{id}/unmerge", submit_unmerge, maintain},
      {"POST", "/projects/{project}/scrub", submit_scrub, admin},
      {"POST", "/projects/{project}/delete", submit_delete, admin},
      {"POST", "/projects/{project}/tests/{id}/disable", submit_disable, maintain},
      {"POST", "/projects/{project}/tests/{id}/merge", submit_merge, maintain},
      {"POST", "/projects/{project}/disabled/enable", submit_enable, maintain},
      {"POST", "/projects/{project}/waive", submit_waiver, maintain},
      {"POST", "/projects/{project}/held", submit_held, maintain},
      {"GET", "/sign-in", show_sign_in, none, {"back"}},
      {"POST", "/sign-in", submit_sign_in, none},
      {"POST", "/sign-out", submit_sign_out, none},
      {"GET", "/assets/{file}", get_asset, none, {"v"}},
  };
  for (auto& route : table) {
    route.is_page = true;
    route.knows_visitor = route.handler != get_asset;
    route.within_own_project = route.path.starts_with("/tokens");
    if (!route.path.starts_with("/projects/")) continue;
    route.parameters.emplace_back("done");
    route.parameters.insert(route.parameters.end(), kept_filter_names.begin(), kept_filter_names.end());
  }
  return table;
}

Response see_other(const std::string& address) { return {303, "", "text/plain", {{"Location", address}}}; }

Response for_reader(Response response, const Request& request) {
  const bool wants_page =
      contains(request.header("accept"), "text/html") && (request.path.empty() || request.path.front() != "api");
  if (!wants_page || response.content_type != "application/problem+json") return response;
  auto data = frame_for(request);
  data.update(Json::parse(response.body));
  data["back"] = request.method == "GET" ? address_of(request) : "/";
  if (response.status == 401) data.update({{"title", "Sign in"}, {"detail", nullptr}});
  auto page = page_response(response.status == 401 ? "sign_in" : "problem", data, request, response.status);
  page.headers.insert(page.headers.end(), response.headers.begin(), response.headers.end());
  return page;
}

}  // namespace deflake::api::pages
