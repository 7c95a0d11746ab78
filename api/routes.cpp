#include "api/routes.hpp"

#include <algorithm>
#include <optional>

#include <spdlog/spdlog.h>

#include "model/text.hpp"
#include "storage/connection.hpp"

namespace deflake::api {
namespace {

// The values of the path's placeholders, if the request is for that path.
std::optional<Parameters> match_path(const Route& route, const Request& request) {
  Parameters values;
  auto rest = route.path;
  for (const auto& segment : request.path) {
    if (!consume(rest, "/")) return std::nullopt;
    const auto wanted = rest.substr(0, rest.find('/'));
    rest.remove_prefix(wanted.size());
    if (wanted == "{id}" && !parse_integer(segment)) return std::nullopt;
    if (wanted.starts_with('{')) {
      values.emplace(wanted.substr(1, wanted.size() - 2), segment);
    } else if (wanted != segment) {
      return std::nullopt;
    }
  }
  return rest.empty() || route.path == "/" ? std::optional{values} : std::nullopt;
}

Result<Parameters> query_of(const Route& route, const Request& request) {
  Parameters query;
  for (const auto& [name, value] : request.query) {
    if (std::ranges::count(route.parameters, name) == 0) {
      const auto meant = likely_meant(name, route.parameters);
      const auto known = route.parameters.empty() ? "none" : join(route.parameters, ", ");
      return fail(Errc::malformed, "Unknown query parameter {}. {}", quote(name),
                  meant ? fmt::format("Did you mean '{}'?", *meant) : "This request takes " + known);
    }
    const auto [stored, added] = query.try_emplace(name, value);
    if (added || stored->second == value) continue;
    if (name != "fixes") return fail(Errc::malformed, "'{}' is given twice, with different values", name);
    stored->second += "," + value;
  }
  return query;
}

}  // namespace

std::span<const Route> routes() {
  static const std::vector<Route> table{
      {"GET", "/healthz", get_health},
      {"GET",
       "/api/v1/projects/{project}/disabled",
       get_disabled,
       {"platform", "at", "fixes", "progress", "format", "suite", "variant", "job", "shard"}},
      {"POST",
       "/api/v1/projects/{project}/runs",
       post_run,
       {run_parameter_names.begin(), run_parameter_names.end()},
       true},
      {"POST",
       "/api/v1/projects/{project}/verdicts",
       post_verdict,
       {run_parameter_names.begin(), run_parameter_names.end()},
       true},
      {"GET", "/api/v1/projects/{project}/runs", get_runs, {"cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/runs/{id}", get_run},
      {"POST", "/api/v1/projects/{project}/disabled", post_disabled},
      {"GET", "/api/v1/projects/{project}/disabled/{id}", get_quarantine},
      {"DELETE", "/api/v1/projects/{project}/disabled/{id}", delete_disabled, {"platform", "reason"}},
      {"GET", "/api/v1/projects/{project}/flaky", get_flaky, {"platform", "since", "incidents", "cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/decisions", get_decisions, {"after", "cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/incidents", get_incidents, {"cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/tests", get_tests, {"q", "cursor", "limit"}},
      {"GET", "/api/v1/projects/{project}/tests/{id}", get_test},
      {"GET", "/api/v1/projects/{project}/commits/{commit}", get_commit, {"jobs"}},
      {"GET", "/api/v1/projects/{project}/pulls/{id}", get_pull_request, {"jobs"}},
      {"GET", "/api/v1/projects/{project}/held", get_held, {"cursor", "limit"}},
      {"POST", "/api/v1/projects/{project}/held/approve", approve_held},
      {"POST", "/api/v1/projects/{project}/held/reject", reject_held},
      {"GET", "/api/v1/projects/{project}/settings", get_settings},
      {"PATCH", "/api/v1/projects/{project}/settings", change_settings},
      {"PUT", "/api/v1/projects/{project}/settings", change_settings},
      {"GET", "/api/v1/projects", get_projects},
      {"GET", "/api/v1/openapi.json", get_openapi},
      {"GET", "/api/v1/deflake_pytest.py", get_pytest_plugin},
      {"GET", "/", get_index},
  };
  return table;
}

std::variant<const Route*, Response> find_route(const Request& request) {
  std::vector<std::string_view> allowed;
  for (const auto& route : routes()) {
    const auto path = match_path(route, request);
    if (!path) continue;
    allowed.push_back(route.method);
    if (route.method != (request.method == "HEAD" ? "GET" : request.method)) continue;
    if (const auto project = path->find("project"); project != path->end()) {
      if (const auto valid = service::check_project_name(project->second); !valid) return problem(valid.error());
    }
    if (const auto query = query_of(route, request); !query) return problem(query.error());
    return &route;
  }
  const auto path = quote("/" + join(request.path, "/"));
  if (allowed.empty())
    return problem(404, fmt::format("There is nothing at {}. /api/v1/openapi.json lists the routes", path));
  auto response = problem(405, fmt::format("{} takes {}, not {}", path, join(allowed, " or "), quote(request.method)));
  response.headers.emplace_back("Allow", join(allowed, ", "));
  return response;
}

Response handle(const Route& route, Request& request, const service::Service& service) {
  try {
    auto path = match_path(route, request).value();
    const auto query = query_of(route, request).value();
    return route.handler({service, request, {path["project"], request.actor, request.now}, query, path});
  } catch (const storage::StorageError& error) {
    spdlog::error("{} {}: the database failed: {}", route.method, route.path, error.what());
    return problem(503, fmt::format("The database failed ({}). Send the request again later", error.what()));
  } catch (const std::exception& error) {
    spdlog::error("{} {}: {}", route.method, route.path, error.what());
    return problem(500, "The server met a fault of its own, which is in its log");
  }
}

}  // namespace deflake::api
