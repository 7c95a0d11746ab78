#include "api/handlers.hpp"
#include "service/projects/access.hpp"
#include "service/projects/settings.hpp"
#include "wire/requests.hpp"

namespace deflake::api {

Response get_projects(const Context& context) {
  return context.respond<Page<ProjectSummary>>(
      Page<ProjectSummary>{service::list_projects(context.service, context.request.identity)});
}

Response get_settings(const Context& context) {
  return context.respond(service::get_settings(context.service, context.call));
}

Response change_settings(const Context& context) {
  const auto& request = context.request;
  return context.respond(
      service::change_settings(context.service, context.call, request.body, request.method == "PUT"));
}

Response post_token(const Context& context) {
  const auto wanted = wire::parse_token_request(context.request.body);
  if (!wanted) return problem(wanted.error());
  if (context.server.is_open() && (wanted->role != Role::admin || !wanted->project.empty())) {
    return problem(409,
                   "The first token closes the server to all without one, so it must be an admin of all projects. "
                   "Create that one, or start the server with DEFLAKE_ADMIN_TOKEN");
  }
  auto response =
      context.respond(service::create_token(context.service, context.request.identity, *wanted, context.call.now));
  if (response.status == 200) response.status = 201;
  response.headers.emplace_back("Cache-Control", "no-store");
  return response;
}

Response get_tokens(const Context& context) {
  return context.respond<Page<Token>>(Page<Token>{service::list_tokens(context.service, context.request.identity)});
}

Response delete_token(const Context& context) {
  return context.respond(
      service::revoke_token(context.service, context.request.identity, TokenId{context.id()}, context.call.now));
}

}  // namespace deflake::api
