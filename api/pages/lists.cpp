#include "api/pages/entries.hpp"
#include "api/pages/pages.hpp"

namespace deflake::api::pages {

bool fetch_entries(View& view, const Context& context, const Parameters& filters) {
  constexpr std::int64_t entries_shown = 100;
  if (!view.fetch("list", get_disabled, filters)) return false;
  auto all = std::move(view.data["list"]["items"]);
  std::set<std::string> owners;
  std::multimap<TimePoint, Json*> by_age;
  for (auto& item : all) {
    owners.insert(item["owners"].begin(), item["owners"].end());
    by_age.emplace(parse_time(item["since"].get<std::string>()).value(), &item);
  }
  const auto count = std::ssize(by_age);
  // An action may have emptied the last page.
  const auto first = std::clamp<std::int64_t>(parse_integer(context.given("list_cursor")).value_or(0), 0,
                                              std::max<std::int64_t>(count - 1, 0) / entries_shown * entries_shown);
  auto shown = Json::array();
  for (auto at = std::next(by_age.begin(), first); at != by_age.end() && std::ssize(shown) < entries_shown; ++at)
    shown.push_back(std::move(*at->second));
  const auto end = first + entries_shown;
  view.data["list"] = {{"items", shown},
                       {"count", count},
                       {"all_owners", owners},
                       {"next", end < count ? Json(std::to_string(end)) : Json{}}};
  view.link_pages("list", entries_shown, "list_cursor");
  return true;
}

Response show_disabled(const Context& context) {
  View view{context, "disabled"};
  const auto filters = view.query({"platform", "owner", "q"}, {{"progress", "true"}});
  const auto held =
      view.query({"platform", "owner", "q"}, {{"limit", "100"}, {"cursor", context.given("held_cursor")}});
  view.fetch("held", get_held, held);
  view.link_pages("held", 0, "held_cursor");
  view.offer_platforms();
  if (!fetch_entries(view, context, filters)) return view.show("disabled", "");
  auto owners = view.data["list"]["all_owners"];
  if (!owners.empty()) owners.push_back("none");
  view.data["owner_choices"] = view.choices("owner", owners);
  view.data["downloads"] = view.downloads("/disabled", filters);
  view.data["held_downloads"] = view.downloads("/held", held);
  return view.show("disabled", "Quarantine");
}

// An entry is shown with its test, or for a pattern by what was decided about it.
Response show_quarantine(const Context& context) {
  View view{context, "disabled"};
  if (!view.fetch("entry", get_quarantine, {})) return view.show("disabled", "");
  const auto test = view.data["entry"]["test_id"];
  return see_other(test.is_null()
                       ? fmt::format("/projects/{}/decisions?quarantine={}", context.call.project, context.id())
                       : fmt::format("/projects/{}/tests/{}", context.call.project, test.dump()));
}

Response show_decisions(const Context& context) {
  View view{context, "decisions"};
  const auto filters =
      view.query({"platform", "action", "quarantine", "test", "cursor"}, {{"newest_first", "true"}, {"limit", "50"}});
  view.fetch("decisions", get_decisions, filters);
  view.offer_platforms();
  view.link_pages("decisions");
  view.data["action_choices"] = view.choices("action", names_of(Action{}));
  view.data["downloads"] = view.downloads("/decisions", filters);
  return view.show("decisions", "Decisions");
}

Response show_incidents(const Context& context) {
  View view{context, "incidents"};
  view.fetch("incidents", get_incidents, view.query({"cursor"}, {{"limit", "50"}}));
  view.link_pages("incidents");
  view.data["downloads"] = view.downloads("/incidents", {});
  return view.show("incidents", "Incidents");
}

}  // namespace deflake::api::pages
