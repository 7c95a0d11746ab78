#include <algorithm>

#include "api/handlers.hpp"
#include "api/wire/requests.hpp"
#include "model/text.hpp"
#include "service/quarantine.hpp"
#include "service/queries.hpp"

namespace deflake::api {
namespace {

// Proxies that compress a response weaken its tag, so "W/" makes no difference.
bool names_tag(const std::string& if_none_match, const std::string& tag) {
  return std::ranges::any_of(split(if_none_match, ","), [&](std::string_view candidate) {
    consume(candidate, "W/");
    return candidate == tag || candidate == "*";
  });
}

}  // namespace

Response get_disabled(const Context& context) {
  ParameterReader read{context.query};
  const service::ListQuery query{read.platform("platform"), read.version("at"), read.issues("fixes"),
                                 read.flag("progress")};
  const auto format = to_lower(read.text("format"));
  if (read.error()) return problem(*read.error());
  if (!is_among(format, {"", "json"})) return get_formatted_list(context, query, format);
  const auto list = service::disable_list(context.service, context.call, query);
  if (!list) return problem(list.error());
  if (query.with_progress) return context.respond(list);  // Progress has no version.
  const auto tag = fmt::format("\"{}\"", list->version);
  auto response = names_tag(context.request.header("if-none-match"), tag) ? Response{304} : context.respond(list);
  response.headers = {{"ETag", tag}, {"Cache-Control", "no-cache"}};
  return response;
}

Response get_quarantine(const Context& context) {
  return context.respond(service::get_listing(context.service, context.call, context.id()));
}

Response post_disabled(const Context& context) {
  const auto request = wire::parse_disable_request(context.request.body, context.service.limits);
  if (!request) return problem(request.error());
  const auto change = service::disable(context.service, context.call, *request);
  if (!change) return problem(change.error());
  const auto links = context.links();
  return {.status = 201,
          .body = wire::to_json(*change, links),
          .headers = {{"Location", links.quarantine(change->listing.id)}}};
}

Response delete_disabled(const Context& context) {
  ParameterReader read{context.query};
  const auto platform = read.platform("platform");
  const auto reason = read.text("reason", 2000);
  if (read.error()) return problem(*read.error());
  return context.respond(service::enable(context.service, context.call, context.id(), platform, reason));
}

Response get_decisions(const Context& context) {
  ParameterReader read{context.query};
  auto page = read_page(read);
  page.after = std::max(page.after, read.integer("after", 0));
  if (read.error()) return problem(*read.error());
  return context.respond(service::list_decisions(context.service, context.call, page));
}

}  // namespace deflake::api
