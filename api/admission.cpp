#include "api/admission.hpp"

#include "service/projects/access.hpp"
#include "util/regex.hpp"

namespace deflake::api {
namespace {

constexpr auto open_remedy = "Start it with DEFLAKE_ADMIN_TOKEN set to a long secret";

// Otherwise a page on the web could point a name of its own at 127.0.0.1, and count as this server's origin.
bool names_this_machine(const std::string& host) {
  static const RE2 local{R"((?i)^(?:|localhost\.?|127(?:\.\d+){3}|\[::1\])(?::\d+)?$)"};
  return finds(local, host);
}

bool is_proxied(const Request& request) {
  const auto tells = [](const auto& header) {
    return header.first.starts_with("x-forwarded-") || is_among(header.first, {"forwarded", "via", "x-real-ip"});
  };
  // nginx adds no header unless told to, but no other client asks to close a connection of HTTP/1.0.
  return std::ranges::any_of(request.headers, tells) ||
         (request.is_http_1_0 && request.header("connection") == "close");
}

enum class Source { unstated, own_page, other_site };

// Browsers say this of every request that changes something, and no page can make them lie.
Source source_of(const Request& request, const AccessOptions& access) {
  const auto fetch_site = request.header("sec-fetch-site");
  const auto origin = request.header("origin");
  if (fetch_site == "same-origin") return Source::own_page;
  if (!is_among(fetch_site, {"", "none"})) return Source::other_site;
  if (origin.empty()) return Source::unstated;
  const auto host = request.header("host");
  const bool own = origin == "http://" + host || origin == "https://" + host || origin == access.public_url;
  return own ? Source::own_page : Source::other_site;
}

std::optional<Response> keep_to_this_machine(const Request& request, const AccessOptions& access) {
  const auto refuse = [](std::string_view what) {
    return problem(403, fmt::format("This server has no tokens, so it answers no {}. {}", what, open_remedy));
  };
  if (is_proxied(request)) return refuse("proxied request");
  if (const auto host = request.header("host"); !names_this_machine(host))
    return refuse("request for the host " + quote(host));
  // A link from another site has no Origin, and shows that site nothing.
  if (!request.header("origin").empty() && source_of(request, access) == Source::other_site)
    return refuse("other site's page");
  return std::nullopt;
}

Identity sso_identity(const std::string& user, const AccessOptions& access) {
  const auto among = [&](const std::vector<std::string>& globs) {
    return std::ranges::any_of(globs, [&](const auto& glob) { return matches_glob(to_lower(glob), to_lower(user)); });
  };
  return {shorten(user, 200), among(access.sso_admins)        ? Role::admin
                              : among(access.sso_maintainers) ? Role::maintain
                                                              : Role::read};
}

std::optional<std::string> bearer_token(const Request& request) {
  const auto header = request.header("authorization");
  if (!equals_ignoring_case(std::string_view{header}.substr(0, 7), "bearer ")) return std::nullopt;
  return std::string{trim(std::string_view{header}.substr(7))};
}

Result<Identity> identify(const Route& route, const Request& request, ServerState& server) {
  const auto user = request.from_sso_proxy ? request.header(server.access.sso_header) : "";
  if (const auto token = bearer_token(request)) {
    auto identity = service::identify_token(server.service, *token, !route.writes());
    if (!identity && looks_like_job_token(*token)) {
      identity = server.job_tokens.identify(*token, request.project, request.now);
      // The client shows one unasked, which must not keep it from what anyone may read.
      if (!identity && user.empty() && !route.writes() && service::is_public(server.service, request.project))
        return Identity{};
    }
    if (identity || user.empty()) return identity;  // Such a proxy may pass on a token of its own.
  }
  if (!user.empty()) {
    // A proxy that adds its header to one that the client sent would otherwise let the client choose a name.
    if (contains(user, ",") || !is_valid_utf8(user)) {
      return fail(Errc::unauthorised, "The header {} must name one user", quote(server.access.sso_header));
    }
    return sso_identity(user, server.access);
  }
  const auto cookie = request.cookie(sign_in_cookie);
  return (cookie.empty() ? std::nullopt : service::identify_sign_in(server.service, cookie, request.now))
      .value_or(Identity{});
}

Response refusal(const Identity& identity, Right right, const std::string& project) {
  if (!identity.role)
    return problem(401, "This needs a token. Send it as 'Authorization: Bearer TOKEN', or set DEFLAKE_TOKEN");
  if (has_right(*identity.role, right)) {
    return problem(403, fmt::format("{} is for the project {}, and this needs one for {}", quote(identity.name),
                                    quote(identity.project), project.empty() ? "all projects" : quote(project)));
  }
  const auto needed = right == Right::admin      ? Role::admin
                      : right == Right::maintain ? Role::maintain
                      : right == Right::read     ? Role::read
                                                 : Role::upload;
  return problem(403, fmt::format("{} has the role {}, and this needs {}", quote(identity.name),
                                  name_of(*identity.role), name_of(needed)));
}

std::optional<Response> authorise(const Route& route, const Request& request, ServerState& server) {
  const auto& identity = request.identity;
  const auto& project = route.within_own_project ? identity.project : request.project;
  const bool reads = route.right == Right::read || route.right == Right::read_list;
  if (!identity.may(route.right, project) &&
      !(reads && !project.empty() && service::is_public(server.service, project))) {
    return refusal(identity, route.right, project);
  }
  if (!route.writes() || identity.role != Role::upload_untrusted) return std::nullopt;
  // A project's job tokens count as one.
  const auto key = identity.token ? identity.token.value : -static_cast<std::int64_t>(digest_of(project).low >> 1U);
  const auto wait = server.untrusted_uploads.admit(key, request.now);
  if (!wait) return std::nullopt;
  auto response = problem(429, fmt::format("This token may send {} uploads a minute. Send it again later",
                                           server.access.untrusted_per_minute));
  response.headers.emplace_back("Retry-After", std::to_string(wait->count()));
  return response;
}

}  // namespace

std::optional<Response> check_admission(const Route& route, Request& request, ServerState& server) {
  const bool open = request.server_is_open = server.is_open();
  if (open) {
    if (auto refused = keep_to_this_machine(request, server.access)) return refused;
    request.identity = {"anonymous", Role::admin};
  } else if (route.right != Right::none || route.knows_visitor) {
    auto identity = identify(route, request, server);
    if (!identity) return problem(identity.error());
    request.identity = std::move(*identity);
  }
  if (route.writes()) {
    // A browser sends a cookie, and passes a proxy, whichever site's page told it to.
    const auto source = source_of(request, server.access);
    const bool ambient = !open && request.identity.role && !bearer_token(request);
    if (source == Source::other_site || (ambient && source == Source::unstated)) {
      return problem(403,
                     "A change must come from this server's own pages, or with a token in the Authorization header");
    }
  }
  return authorise(route, request, server);
}

}  // namespace deflake::api
