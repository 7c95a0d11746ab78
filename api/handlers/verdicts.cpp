#include "api/handlers.hpp"
#include "service/door/waiving.hpp"
#include "service/verdicts/commits.hpp"
#include "wire/requests.hpp"

namespace deflake::api {
namespace {

service::VerdictQuery read_verdict_query(const Context& context, ParameterReader& read) {
  const auto text = read.text("jobs", 20'000);
  const auto names = split(text, ",");
  return {{names.begin(), names.end()},
          read.integer("limit", 0),
          read.flag("advice"),
          read.flag("as_status") && context.service.forge_of(context.call.project).has_statuses};
}

}  // namespace

Response get_commit(const Context& context) {
  ParameterReader read{context.query};
  ParameterReader read_path{context.path};
  const auto query = read_verdict_query(context, read);
  const auto sha = read_path.commit("commit");
  if (const auto& error = read.error() ? read.error() : read_path.error()) return problem(*error);
  return context.respond(service::judge_commit(context.service, context.call, sha, query));
}

Response get_pull_request(const Context& context) {
  ParameterReader read{context.query};
  const auto query = read_verdict_query(context, read);
  const auto head = read.commit("head");
  if (read.error()) return problem(*read.error());
  return context.respond(service::judge_pull_request(context.service, context.call, context.id(), head, query));
}

Response post_waiver(const Context& context) {
  const auto request = wire::parse_waive_request(context.request.body);
  if (!request) return problem(request.error());
  return context.respond(service::waive(context.service, context.call, *request));
}

}  // namespace deflake::api
