#include "api/pages/charts.hpp"
#include "api/pages/entries.hpp"
#include "api/pages/pages.hpp"

namespace deflake::api::pages {
namespace {

constexpr std::int64_t tests_ranked = 25;

bool fetch_ranking(View& view) {
  auto filters = view.query({"platform", "days", "q", "owner", "state", "sort", "cursor"},
                            {{"limit", std::to_string(tests_ranked)}});
  if (!view.fetch("ranking", get_ranking, filters)) return false;
  for (auto& item : view.data["ranking"]["items"]) item["spark"] = spark_bars(item["daily"]);
  view.link_pages("ranking", tests_ranked);
  view.data["sort_choices"] = view.choices("sort", names_of(RankOrder{}));
  filters["unfold"] = "true";
  view.data["downloads"] = view.downloads("/ranking", filters);
  return true;
}

void offer_periods(View& view) {
  view.offer_platforms();
  view.data["day_choices"] = view.choices("days", {"7", "30", "90", "365"});
}

// The sums of the newest so many weeks.
Json flow_of(const Json& weeks, std::size_t count) {
  Json sums{{"brought_in", 0}, {"stopped", 0}, {"fixed", 0}};
  for (auto week = weeks.size() - count; week < weeks.size(); ++week) {
    for (auto& sum : sums.items())
      sum.value() = sum.value().get<std::int64_t>() + weeks[week][sum.key()].get<std::int64_t>();
  }
  sums["trend"] = sums["fixed"] > sums["brought_in"]   ? "better"
                  : sums["fixed"] < sums["brought_in"] ? "worse"
                                                       : "steady";
  return sums;
}

Response show_empty_project(const Context& context, int status) {
  View view{context, "overview"};
  view.data["has_clients"] = context.server.clients.has_any();
  return view.show("empty_project", "No runs yet", status);
}

}  // namespace

Response show_projects(const Context& context) {
  View view{context, ""};
  view.fetch("projects", get_projects, {});
  view.fetch("events", get_events, {});
  view.data["has_clients"] = context.server.clients.has_any();
  return view.show("projects", "Projects");
}

Response show_project(const Context& context) {
  View view{context, "overview"};
  if (!view.fetch("overview", get_overview, view.query({"platform", "days"}))) {
    auto refusal = view.show("project", "");
    return refusal.status == 404 ? show_empty_project(context, 404) : refusal;
  }
  if (view.data["overview"]["platforms"].empty()) return show_empty_project(context, 200);
  if (!fetch_ranking(view)) return view.show("project", "");

  auto& data = view.data;
  data["found"] = nullptr;
  if (!context.given("q").empty()) view.fetch("found", get_tests, view.query({"q"}, {{"limit", "10"}}));
  const auto& days = data["overview"]["days"];
  Json charts{{"flaky", bar_chart(days, "flaky_failures", "flaky failure")},
              {"saved", bar_chart(days, "builds_saved", "saved build")}};
  data["charts"] = std::move(charts);
  offer_periods(view);
  auto owners = data["ranking"]["owners"];
  if (!owners.empty()) owners.push_back("none");
  data["owner_choices"] = view.choices("owner", owners);
  data["state_choices"] = view.choices("state", names_of(TestState{}));
  data["is_narrowed"] = !(context.given("q") + context.given("owner") + context.given("state")).empty();
  data["day_downloads"] = view.downloads("/overview", view.query({"platform", "days"}));
  return view.show("project", "Overview");
}

Response show_owners(const Context& context) {
  View view{context, "owners"};
  auto& data = view.data;
  const auto filters = view.query({"platform", "days", "owner"});
  offer_periods(view);
  data["everyone"] = address_of(context.request, {{"owner", ""}, {"cursor", ""}, {"list_cursor", ""}});
  if (context.given("owner").empty()) {
    if (!view.fetch("owners", get_owner_summaries, filters)) return view.show("owners", "");
    for (auto& item : data["owners"]["items"]) item["link"] = address_of(context.request, {{"owner", item["owner"]}});
    data["downloads"] = view.downloads("/owners/summary", filters);
    return view.show("owners", "Owners");
  }
  view.fetch("report", get_owner_report, filters);
  fetch_ranking(view);
  if (!fetch_entries(view, context, view.query({"platform", "owner"}))) return view.show("owner", "");
  const auto weeks = data["report"]["weeks"];
  data.update({{"lately", flow_of(weeks, 4)},
               {"in_all", flow_of(weeks, weeks.size())},
               {"week_downloads", view.downloads("/owners/report", filters)},
               {"charts",
                {{"brought_in", bar_chart(weeks, "brought_in", "test")},
                 {"stopped", bar_chart(weeks, "stopped", "test")},
                 {"fixed", bar_chart(weeks, "fixed", "test")}}}});
  return view.show("owner", context.given("owner"));
}

}  // namespace deflake::api::pages
