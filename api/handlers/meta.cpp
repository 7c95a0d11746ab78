#include <spdlog/spdlog.h>

#include "api/handlers.hpp"
#include "util/embedded.hpp"

namespace deflake::api {

Response get_health(const Context& /*context*/) { return {200, "{\"status\":\"ok\"}\n"}; }

Response get_readiness(const Context& context) {
  try {
    context.service.database.engine().check_ready();
  } catch (const service::DatabaseError& error) {
    spdlog::warn("not ready: {}", error.what());
    return problem(503, storage_failure(context.service, error));
  }
  return {200, "{\"status\":\"ready\"}\n"};
}

Response get_metrics(const Context& context) {
  return {200, context.server.metrics.text(context.service, context.call.now),
          "text/plain; version=0.0.4; charset=utf-8"};
}

Response get_openapi(const Context& /*context*/) { return {200, std::string{embedded_api_files().front().content}}; }

}  // namespace deflake::api
