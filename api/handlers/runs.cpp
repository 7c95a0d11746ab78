#include "api/handlers.hpp"
#include "service/runs/ingest.hpp"
#include "service/runs/queries.hpp"

namespace deflake::api {

namespace {

service::Upload upload_in(const Context& context) {
  auto& request = context.request;
  return {std::move(request.body),
          {.limits = context.server.limits_for(request.identity),
           .content_type = request.header("content-type"),
           .reserve = request.reserve_memory},
          context.query,
          request.header("idempotency-key"),
          request.identity.job};
}

}  // namespace

Response post_verdict(const Context& context) {
  const auto answer = service::preview(context.service, context.call, upload_in(context));
  return answer ? Response{200, wire::preview_json(*answer)} : problem(answer.error());
}

Response post_run(const Context& context) {
  const auto answer = service::ingest(context.service, context.call, upload_in(context));
  if (!answer) return problem(answer.error());
  if (!answer->repeated) context.server.metrics.results += answer->run.counts.total();
  return {.status = answer->repeated ? 200 : 201,
          .body = wire::to_json(*answer, context.links()),
          .headers = {{"Location", context.api_links().run(answer->run.id)}}};
}

Response get_runs(const Context& context) {
  ParameterReader read{context.query};
  const auto page = read_page(read);
  RunQuery query{read.platform("platform"), read.text("branch"), std::nullopt, read.commit("commit")};
  if (!read.text("ok").empty()) query.ok = read.flag("ok");
  if (read.error()) return problem(*read.error());
  return context.respond(service::list_runs(context.service, context.call, query, page));
}

Response get_run(const Context& context) {
  ParameterReader read{context.query};
  const auto limit = read.integer("limit", 0);
  const bool with_advice = read.flag("advice");
  if (read.error()) return problem(*read.error());
  return context.respond(service::get_run(context.service, context.call, RunId{context.id()}, limit, with_advice));
}

Response get_incidents(const Context& context) {
  ParameterReader read{context.query};
  const auto page = read_page(read);
  if (read.error()) return problem(*read.error());
  return context.respond(service::list_incidents(context.service, context.call, page));
}

}  // namespace deflake::api
