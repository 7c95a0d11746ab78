#include "api/pages/pages.hpp"
#include "api/pages/view.hpp"

namespace deflake::api::pages {

Response show_disabled(const Context& context) {
  View view{context, "disabled"};
  const auto filters = view.query({"platform", "owner", "q"}, {{"progress", "true"}});
  view.fetch("held", get_held, {{"limit", "1000"}});
  view.offer_platforms();
  if (!view.fetch("list", get_disabled, filters)) return view.show("disabled", "");
  std::set<std::string> owners;
  for (const auto& item : view.data["list"]["items"]) owners.insert(item["owners"].begin(), item["owners"].end());
  if (!owners.empty()) owners.insert("none");
  view.data["owner_choices"] = view.choices("owner", owners);
  view.data["downloads"] = view.downloads("/disabled", filters);
  view.data["held_downloads"] = view.downloads("/held", {});
  return view.show("disabled", "Disabled");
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
  view.link_next("decisions");
  view.data["action_choices"] = view.choices("action", names_of(Action{}));
  view.data["downloads"] = view.downloads("/decisions", filters);
  return view.show("decisions", "Decisions");
}

Response show_incidents(const Context& context) {
  View view{context, "incidents"};
  view.fetch("incidents", get_incidents, view.query({"cursor"}, {{"limit", "50"}}));
  view.link_next("incidents");
  view.data["downloads"] = view.downloads("/incidents", {});
  return view.show("incidents", "Incidents");
}

Response show_integrations(const Context& context) {
  View view{context, "integrations"};
  view.fetch("channels", get_channels, {});
  auto jobs = Json::array();
  for (const auto& [state, handler] :
       {std::pair{"unstable", &get_unstable_jobs}, std::pair{"disabled", &get_disabled_jobs}}) {
    view.fetch(state, handler, {});
    for (const auto& item : view.data[state].items())
      jobs.push_back({{"job", item.key()},
                      {"state", state},
                      {"author", item.value()[0]},
                      {"number", item.value()[1]},
                      {"url", item.value()[2]}});
  }
  view.data["jobs"] = jobs;
  view.data["downloads"] = view.downloads("/channels", {});
  return view.show("integrations", "Integrations");
}

}  // namespace deflake::api::pages
