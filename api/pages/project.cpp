#include "api/pages/charts.hpp"
#include "api/pages/pages.hpp"
#include "api/pages/view.hpp"

namespace deflake::api::pages {
namespace {

void add_charts(Json& data) {
  const auto& days = data["overview"]["days"];
  Json charts{{"flaky", bar_chart(days, "flaky_failures", "flaky failure")},
              {"saved", bar_chart(days, "builds_saved", "saved build")}};
  data["charts"] = std::move(charts);
  for (auto& item : data["ranking"]["items"]) item["spark"] = spark_bars(item["daily"]);
}

void add_marks(Json& history) {
  for (auto& row : history["platforms"]) row["duration_line"] = duration_line(row["cells"]);
  if (history["numeric"].is_null()) return;
  const auto all = history["numeric"]["platforms"];
  for (auto& platform : history["numeric"]["platforms"]) platform["plot"] = mismatch_plot(platform, all);
}

}  // namespace

Response show_projects(const Context& context) {
  View view{context, ""};
  view.fetch("projects", get_projects, {});
  view.fetch("events", get_events, {});
  return view.show("projects", "Projects");
}

Response show_project(const Context& context) {
  View view{context, "overview"};
  if (!view.fetch("overview", get_overview, view.query({"platform", "days"}))) {
    auto refusal = view.show("project", "");
    return refusal.status == 404 ? View{context, "overview"}.show("empty_project", "No runs yet", 404) : refusal;
  }
  if (view.data["overview"]["platforms"].empty()) return view.show("empty_project", "No runs yet");

  const auto ranking = view.query({"platform", "days", "q", "owner", "state", "sort", "cursor"}, {{"limit", "25"}});
  if (!view.fetch("ranking", get_ranking, ranking)) return view.show("project", "");
  auto& data = view.data;
  data["found"] = nullptr;
  if (!context.given("q").empty()) view.fetch("found", get_tests, view.query({"q"}, {{"limit", "20"}}));
  add_charts(data);
  view.offer_platforms();
  view.link_next("ranking");
  auto owners = data["ranking"]["owners"];
  if (!owners.empty()) owners.push_back("none");
  data["owner_choices"] = view.choices("owner", owners);
  data["state_choices"] = view.choices("state", names_of(TestState{}));
  data["sort_choices"] = view.choices("sort", names_of(RankOrder{}));
  data["day_choices"] = view.choices("days", {"7", "30", "90", "365"});
  data["downloads"] =
      view.downloads("/ranking", view.query({"platform", "days", "q", "owner", "state", "sort"}, {{"unfold", "true"}}));
  data["day_downloads"] = view.downloads("/overview", view.query({"platform", "days"}));
  return view.show("project", "Overview");
}

Response show_test(const Context& context) {
  View view{context, "overview"};
  auto& data = view.data;
  const auto id = std::to_string(context.id());
  const auto filters = view.query({"platform", "trunk", "before"});
  view.fetch("test", get_test, {});
  view.fetch("decisions", get_decisions, {{"test", id}, {"newest_first", "true"}, {"limit", "20"}});
  if (!view.fetch("history", get_history, filters)) return view.show("test", "");
  add_marks(data["history"]);
  view.offer_platforms();
  data["candidates"] = nullptr;
  if (const auto wanted = context.given("successor"); !wanted.empty()) {
    if (!view.fetch("candidates", get_tests, {{"q", wanted}, {"limit", "10"}})) return view.show("test", "");
    for (auto& candidate : data["candidates"]["items"]) candidate["is_other"] = candidate["id"] != context.id();
  }
  const auto older = data["history"]["older"];
  data["older_link"] = older.is_null() ? "" : address_of(context.request, {{"before", older.dump()}});
  data["newest_link"] = address_of(context.request, {{"before", ""}});
  data["downloads"] = view.downloads("/tests/" + id + "/history", filters);
  return view.show("test", data["test"]["name"]);
}

}  // namespace deflake::api::pages
