#include "service/projects/settings.hpp"

#include "api/handlers.hpp"

namespace deflake::api {

Response get_settings(const Context& context) {
  return context.respond(service::get_settings(context.service, context.call));
}

Response change_settings(const Context& context) {
  const auto& request = context.request;
  return context.respond(
      service::change_settings(context.service, context.call, request.body, request.method == "PUT"));
}

}  // namespace deflake::api
