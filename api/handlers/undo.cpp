#include "api/handlers.hpp"
#include "service/projects/deleting.hpp"
#include "service/projects/scrubbing.hpp"
#include "service/runs/merging.hpp"
#include "service/runs/voiding.hpp"
#include "wire/requests.hpp"

namespace deflake::api {

Response delete_run(const Context& context) {
  ParameterReader read{context.query};
  const VoidRequest request{.ids = {RunId{context.id()}}, .reason = read_reason(read)};
  if (read.error()) return problem(*read.error());
  return context.respond(service::void_runs(context.service, context.call, request));
}

Response post_void(const Context& context) {
  const auto request = wire::parse_void_request(context.request.body);
  if (!request) return problem(request.error());
  return context.respond(service::void_runs(context.service, context.call, *request));
}

Response delete_merge(const Context& context) {
  ParameterReader read{context.query};
  const auto reason = read_reason(read);
  if (read.error()) return problem(*read.error());
  return context.respond(service::unmerge_test(context.service, context.call, TestId{context.id()}, reason));
}

Response post_scrub(const Context& context) {
  const auto request = wire::parse_scrub_request(context.request.body);
  if (!request) return problem(request.error());
  return context.respond(service::scrub(context.service, context.call, *request));
}

Response delete_project(const Context& context) {
  ParameterReader read{context.query};
  const auto reason = read_reason(read);
  if (read.error()) return problem(*read.error());
  return context.respond(service::delete_project(context.service, context.call, context.given("confirm"), reason));
}

Response get_events(const Context& context) {
  return context.respond<Page<Event>>(Page<Event>{service::list_events(context.service, context.request.identity)});
}

}  // namespace deflake::api
