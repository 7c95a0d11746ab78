#include "bot/events.hpp"

#include "service/projects/secrets.hpp"

namespace deflake::bot {
namespace {

constexpr std::size_t lines_in_slack = 12;
constexpr std::ptrdiff_t names_in_digest = 5;

std::string field_of(const JsonFields& event, std::string_view name) {
  const auto found = std::ranges::find(event, name, &JsonFields::value_type::first);
  return found != event.end() && found->second.is_string() ? found->second.get<std::string>() : "";
}

// In Slack, a mention or a link needs angle brackets, and code needs backticks.
std::string slack_text(const std::string& value, std::size_t limit) {
  auto text = shorten(value, limit);
  std::ranges::replace_if(text, is_control, ' ');
  std::ranges::replace(text, '`', '\'');
  return replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

}  // namespace

JsonFields decision_event(const Decision& decision, const Owners& owners, const std::string& pages) {
  using nlohmann::json;
  const auto& test = decision.test;
  return {{"event", name_of(decision.action)},
          {"decision", decision.id},
          {"time", format_time(decision.time)},
          {"quarantine", decision.quarantine ? json(*decision.quarantine) : json{}},
          {"suite", test.suite},
          {"name", test.name},
          {"platform", decision.platform.empty() ? json{} : json(decision.platform)},
          {"reason", decision.reason},
          {"by", decision.by.name},
          {"owners", owners},
          {"url", test.id               ? fmt::format("{}/tests/{}", pages, test.id)
                  : decision.quarantine ? fmt::format("{}/disabled/{}", pages, *decision.quarantine)
                                        : pages + "/decisions"}};
}

JsonFields silence_event(const PlatformStatus& status, const std::string& pages, TimePoint now) {
  return {{"event", "silent"},
          {"time", format_time(now)},
          {"platform", status.platform},
          {"reason", "Its last run was at " + format_time(status.last_time)},
          {"url", fmt::format("{}/runs/{}", pages, status.last_run)}};
}

JsonFields owned_event(const Listing& listing, const std::string& pages, TimePoint now) {
  return {{"event", "owned"},          {"time", format_time(now)},
          {"quarantine", listing.id},  {"suite", listing.test.suite},
          {"name", listing.test.name}, {"reason", "It is disabled, and now belongs to " + join(*listing.owners, ", ")},
          {"owners", *listing.owners}, {"url", fmt::format("{}/disabled/{}", pages, listing.id)}};
}

JsonFields digest_event(const std::string& owner, const detectors::WeeklyDigest& digest, const std::string& pages,
                        TimePoint now) {
  const auto first_of_them = [](const std::set<std::string>& names) {
    return std::vector<std::string>{names.begin(),
                                    std::next(names.begin(), std::min(std::ssize(names), names_in_digest))};
  };
  return {{"event", "digest"},
          {"time", format_time(now)},
          {"name", owner},
          {"owners", Owners{owner}},
          {"reason", fmt::format("{} new, {} overdue, {} fixed", digest.listed.size(), digest.overdue.size(),
                                 digest.fixed.size())},
          {"new", first_of_them(digest.listed)},
          {"overdue", first_of_them(digest.overdue)},
          {"fixed", first_of_them(digest.fixed)},
          {"url", fmt::format("{}/owners?owner={}", pages, percent_encode(owner))}};
}

std::string webhook_body(const Events& events, const ProjectContext& project) {
  std::vector<std::string> objects(events.size());
  std::ranges::transform(events, objects.begin(), json_object_text);
  return fmt::format(R"({{"project":{},"delivery":"{}","events":[{}]}})", json_text(nlohmann::json(project.name)),
                     service::random_secret().substr(0, 32), join(objects, ","));
}

std::string slack_body(const Events& events, const ProjectContext& project) {
  auto text = fmt::format("*<{}|{}>*: {}", project.pages, project.name, count_of(std::ssize(events), "event"));
  for (const auto& event : std::span{events}.first(std::min(events.size(), lines_in_slack))) {
    const auto name = slack_text(field_of(event, "name"), 120);
    const auto platform = slack_text(field_of(event, "platform"), 100);
    text += fmt::format("\n• <{}|{}>{}{}: `{}`", field_of(event, "url"), field_of(event, "event"),
                        name.empty() ? "" : " `" + name + "`", platform.empty() ? "" : " on `" + platform + "`",
                        slack_text(field_of(event, "reason"), 160));
    for (const auto& [key, names] : event) {
      if (!is_among(key, {"new", "overdue", "fixed"})) continue;
      for (const auto& test : names)
        text += fmt::format("\n    {}: `{}`", key, slack_text(test.get<std::string>(), 120));
    }
  }
  if (events.size() > lines_in_slack)
    text += fmt::format("\n…and <{}/decisions|{} more>", project.pages, events.size() - lines_in_slack);
  return json_object_text({{"text", text}, {"link_names", false}, {"unfurl_links", false}});
}

}  // namespace deflake::bot
