#include "api/handlers.hpp"
#include "service/flakes/flaky_report.hpp"
#include "service/insights/history.hpp"
#include "service/insights/owners.hpp"
#include "service/insights/searching.hpp"
#include "service/projects/settings.hpp"
#include "service/runs/merging.hpp"
#include "wire/requests.hpp"

namespace deflake::api {

Response get_flaky(const Context& context) {
  ParameterReader read{context.query};
  const auto incidents = read.text("incidents");
  const auto cursor = read.text("cursor");
  const FlakyQuery query{read.platform("platform"), read.time("since"), incidents == "include",
                         service::parse_flaky_cursor(cursor), read_limit(read)};
  if (!incidents.empty() && incidents != "include" && incidents != "exclude")
    read.reject("incidents", "include or exclude");
  if (!cursor.empty() && !query.after) read.reject("cursor", "the 'next' of the previous page");
  if (read.error()) return problem(*read.error());
  return context.respond(service::list_flaky(context.service, context.call, query));
}

Response get_tests(const Context& context) {
  ParameterReader read{context.query};
  const auto text = read.text("q", context.service.limits.name_bytes);
  const auto page = read_page(read);
  if (read.error()) return problem(*read.error());
  return context.respond(service::search_tests(context.service, context.call, text, page));
}

Response get_landmarks(const Context& context) {
  ParameterReader read{context.query};
  const auto text = read.text("q", context.service.limits.name_bytes);
  if (read.error()) return problem(*read.error());
  return context.respond(service::find_landmarks(context.service, context.call, text));
}

Response get_test(const Context& context) {
  return context.respond(service::get_test(context.service, context.call, TestId{context.id()}));
}

Response post_merge(const Context& context) {
  const auto successor = wire::parse_merge_request(context.request.body);
  if (!successor) return problem(successor.error());
  return context.respond(service::merge_test(context.service, context.call, TestId{context.id()}, *successor));
}

Response get_owners(const Context& context) {
  return context.respond(service::get_owners(context.service, context.call));
}

Response put_owners(const Context& context) {
  ParameterReader read{context.query};
  const auto root = read.text("root");
  if (read.error()) return problem(*read.error());
  if (const auto& job = context.request.identity.job;
      job &&
      (job->is_pull || !service::get_settings(context.service, context.call).value().effective.is_trunk(job->branch)))
    return problem(403, "Only a job of trunk may replace CODEOWNERS with its own token");
  return context.respond(service::set_owners(context.service, context.call, {std::move(context.request.body), root}));
}

}  // namespace deflake::api
