#include "service/quarantine/held.hpp"

#include "api/handlers.hpp"
#include "wire/requests.hpp"

namespace deflake::api {
namespace {

Response settle(const Context& context, bool approve) {
  const auto request = wire::parse_held_request(context.request.body);
  if (!request) return problem(request.error());
  return context.respond(service::settle_held(context.service, context.call, *request, approve));
}

}  // namespace

Response get_held(const Context& context) {
  ParameterReader read{context.query};
  const auto page = read_page(read);
  if (read.error()) return problem(*read.error());
  return context.respond(service::list_held(context.service, context.call, page));
}

Response approve_held(const Context& context) { return settle(context, true); }
Response reject_held(const Context& context) { return settle(context, false); }

}  // namespace deflake::api
