#include "api/handlers.hpp"
#include "model/embedded.hpp"
#include "service/queries.hpp"

namespace deflake::api {

Response get_index(const Context& /*context*/) {
  return {200, "deflake is running.\nProjects: /api/v1/projects\nReference: /api/v1/openapi.json\n",
          "text/plain; charset=utf-8"};
}

Response get_health(const Context& /*context*/) { return {200, "{\"status\":\"ok\"}\n"}; }

Response get_openapi(const Context& /*context*/) { return {200, std::string{embedded_api_files().front().content}}; }

Response get_projects(const Context& context) {
  return {200, wire::projects_json(service::list_projects(context.service))};
}

}  // namespace deflake::api
