#include "api/routes.hpp"

#include <spdlog/spdlog.h>

#include "api/admission.hpp"
#include "api/csv.hpp"
#include "api/pages/pages.hpp"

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

// Links gather parameters on their way, as chat programs add them, so a page takes those that it knows.
void keep_known_parameters(const Route& route, Request& request) {
  Parameters known;
  for (const auto& [name, value] : request.query) {
    if (std::ranges::count(route.parameters, name) == 0) continue;
    if (const auto [stored, added] = known.try_emplace(name, value); !added && name == "runs")
      stored->second += "," + value;
  }
  request.query.assign(known.begin(), known.end());
}

template <class Work>
std::invoke_result_t<Work> guarded(const Route& route, ServerState& server, Work work) {
  try {
    return work();
  } catch (const service::DatabaseError& error) {
    ++server.metrics.storage_errors;
    spdlog::error("{} {}: the database failed: {}", route.method, route.path, error.what());
    return problem(503, storage_failure(server.service, error));
  } catch (const std::bad_alloc&) {
    return problem(503, "The server is short of memory. Send the request again later");
  } catch (const std::exception& error) {
    spdlog::error("{} {}: {}", route.method, route.path, error.what());
    return problem(500, "The server met a fault of its own, which is in its log");
  }
}

}  // namespace

std::variant<const Route*, Response> find_route(Request& request) {
  std::vector<std::string_view> allowed;
  for (const auto& route : routes()) {
    const auto path = match_path(route, request);
    if (!path) continue;
    allowed.push_back(route.method);
    if (route.method != (request.method == "HEAD" ? "GET" : request.method)) continue;
    if (const auto project = path->find("project"); project != path->end()) {
      if (const auto valid = service::check_project_name(project->second); !valid) return problem(valid.error());
      request.project = project->second;
    }
    if (route.is_page) keep_known_parameters(route, request);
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

std::optional<Response> admit(const Route& route, Request& request, ServerState& server) {
  return guarded(route, server, [&] { return check_admission(route, request, server); });
}

Response handle(const Route& route, Request& request, ServerState& server) {
  return guarded(route, server, [&] {
    const auto path = match_path(route, request).value();
    const auto query = query_of(route, request).value();
    const Actor actor{request.identity.name, request.identity.may(Right::upload, request.project),
                      request.identity.token};
    const Context context{server, server.service, request, {request.project, actor, request.now}, query, path};
    const auto format = to_lower(context.given("format"));
    if (format == "csv") return export_csv(route, context);
    if (!route.has_other_formats && !is_among(format, {"", "json"}))
      return problem(400, "'format' must be json or csv, not " + quote(format));
    return route.is_page && route.writes() ? pages::take_form(route, context) : route.handler(context);
  });
}

}  // namespace deflake::api
