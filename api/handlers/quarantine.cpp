#include "api/handlers.hpp"
#include "service/projects/access.hpp"
#include "service/quarantine/by_hand.hpp"
#include "service/quarantine/held.hpp"
#include "service/runs/queries.hpp"
#include "wire/requests.hpp"

namespace deflake::api {
namespace {

// Proxies that compress a response weaken its tag, so "W/" makes no difference.
bool names_tag(const std::string& if_none_match, const std::string& tag) {
  return std::ranges::any_of(split(if_none_match, ","), [&](std::string_view candidate) {
    consume(candidate, "W/");
    return candidate == tag || candidate == "*";
  });
}

Response versioned(const Request& request, std::int64_t version, const std::string& text) {
  const auto tag = fmt::format("\"{}\"", version);
  auto response = names_tag(request.header("if-none-match"), tag) ? Response{304} : Response{200, text};
  response.headers = {{"ETag", tag}, {"Cache-Control", "no-cache"}};
  return response;
}

Response settle(const Context& context, bool approve) {
  const auto request = wire::parse_held_request(context.request.body);
  if (!request) return problem(request.error());
  return context.respond(service::settle_held(context.service, context.call, *request, approve));
}

}  // namespace

Response get_disabled(const Context& context) {
  ParameterReader read{context.query};
  service::ListQuery query{read.platform("platform"),
                           read.version("at"),
                           read.issues("fixes", context.service.forge_of(context.call.project).issue_key()),
                           read.flag("progress"),
                           read.text("owner"),
                           read.text("q"),
                           read.text("job")};
  query.with_progress |= !query.owner.empty() || !query.text.empty();
  const auto format = to_lower(read.text("format"));
  if (read.error()) return problem(*read.error());
  if (query.with_progress && !context.request.identity.may(Right::read, context.call.project) &&
      !service::is_public(context.service, context.call.project))
    return problem(403, "'progress', 'owner' and 'q' need the role read");
  if (!is_among(format, {"", "json"})) return get_formatted_list(context, query, format);
  if (query.with_progress) {  // It has no version.
    const auto list = service::disable_list(context.service, context.call, query);
    return list && list->stale ? marked_stale(context.respond(list)) : context.respond(list);
  }

  const bool is_plain = !query.at && query.fixes.empty() && query.job.empty();
  const auto settled =
      is_plain ? service::settled_version(context.service, context.call, query.platform) : std::nullopt;
  const auto key =
      settled ? fmt::format("{} {} {}", context.links().project, settled->generation, settled->platform) : "";
  if (const auto text = settled ? context.server.lists.find(key, settled->version) : nullptr)
    return versioned(context.request, settled->version, *text);

  const auto list = service::disable_list(context.service, context.call, query);
  if (!list) return problem(list.error());
  const auto text = wire::to_json(*list, context.links());
  if (settled && list->warnings.empty()) context.server.lists.keep(key, list->version, text);
  return list->stale ? marked_stale({200, text}) : versioned(context.request, list->version, text);
}

Response get_quarantine(const Context& context) {
  return context.respond(service::get_listing(context.service, context.call, QuarantineId{context.id()}));
}

Response post_disabled(const Context& context) {
  const auto request = wire::parse_disable_request(context.request.body, context.service.limits);
  if (!request) return problem(request.error());
  const auto change = service::disable(context.service, context.call, *request);
  if (!change) return problem(change.error());
  return {.status = 201,
          .body = wire::to_json(*change, context.links()),
          .headers = {{"Location", context.api_links().quarantine(change->listing.id)}}};
}

Response delete_disabled(const Context& context) {
  ParameterReader read{context.query};
  const auto platform = read.platform("platform");
  const auto reason = read_reason(read);
  if (read.error()) return problem(*read.error());
  return context.respond(service::enable(context.service, context.call, QuarantineId{context.id()}, platform, reason));
}

Response enable_many(const Context& context) {
  const auto request = wire::parse_enable_request(context.request.body);
  if (!request) return problem(request.error());
  return context.respond(service::enable_many(context.service, context.call, *request));
}

Response get_decisions(const Context& context) {
  ParameterReader read{context.query};
  auto page = read_page(read);
  const auto after = read.integer("after", 0);
  const DecisionQuery query{read.flag("newest_first"), read.word<Action>("action"), read.platform("platform"),
                            read.id<TestId>("test"), read.id<QuarantineId>("quarantine")};
  if (after && query.newest_first) read.reject("after", "given without 'newest_first'");
  page.after = std::max(page.after, after);
  if (read.error()) return problem(*read.error());
  return context.respond(service::list_decisions(context.service, context.call, query, page));
}

Response get_held(const Context& context) {
  ParameterReader read{context.query};
  const auto page = read_page(read);
  const HeldQuery query{read.platform("platform"), read.text("owner"), read.text("q")};
  if (read.error()) return problem(*read.error());
  return context.respond(service::list_held(context.service, context.call, query, page));
}

Response approve_held(const Context& context) { return settle(context, true); }
Response reject_held(const Context& context) { return settle(context, false); }

}  // namespace deflake::api
