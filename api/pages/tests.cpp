#include "api/pages/charts.hpp"
#include "api/pages/pages.hpp"
#include "api/pages/view.hpp"

namespace deflake::api::pages {
namespace {

constexpr std::int64_t tests_found = 50;
constexpr std::int64_t successors_offered = 10;

void add_marks(Json& history) {
  for (auto& row : history["platforms"]) row["duration_line"] = duration_line(row["cells"]);
  if (history["numeric"].is_null()) return;
  const auto all = history["numeric"]["platforms"];
  for (auto& platform : history["numeric"]["platforms"]) platform["plot"] = mismatch_plot(platform, all);
}

// A successor is searched for, and then confirmed.
void offer_merge(View& view, const Context& context) {
  auto& data = view.data;
  data.update({{"candidates", nullptr}, {"into", nullptr}});
  if (const auto into = context.given("into"); parse_integer(into)) {
    const Parameters path{{"id", into}};
    const auto other = get_test({context.server, context.service, context.request, context.call, context.query, path});
    if (other.status == 200) data["into"] = Json::parse(other.body);
    data["not_into"] = address_of(context.request, {{"into", ""}});
  }
  const auto wanted = context.given("successor");
  if (wanted.empty() ||
      !view.fetch("candidates", get_tests,
                  view.query({"cursor"}, {{"q", wanted}, {"limit", std::to_string(successors_offered)}})))
    return;
  view.link_pages("candidates", successors_offered);
  for (auto& candidate : data["candidates"]["items"])
    candidate["link"] =
        candidate["id"] == context.id() ? "" : address_of(context.request, {{"into", candidate["id"].dump()}});
}

}  // namespace

Response show_search(const Context& context) {
  View view{context, ""};
  const auto filters = view.query({"q", "cursor"}, {{"limit", std::to_string(tests_found)}});
  view.fetch("landmarks", get_landmarks, view.query({"q"}));
  if (!view.fetch("found", get_tests, filters)) return view.show("search", "");
  auto links = Json::array();
  for (const auto* kind : {"landmarks", "found"}) {
    for (auto& item : view.data[kind]["items"])
      links.push_back(item["link"] =
                          item["url"].get<std::string>().substr(context.request.origin.size()) + kept_filters(context));
  }
  if (links.size() == 1 && context.given("cursor").empty() && !context.given("q").empty())
    return see_other(links.front());
  view.link_pages("found", trim(context.given("q")).empty() ? 0 : tests_found);
  view.data["downloads"] = view.downloads("/tests", filters);
  return view.show("search", "Search");
}

Response show_test(const Context& context) {
  View view{context, ""};
  auto& data = view.data;
  const auto id = std::to_string(context.id());
  const auto filters = view.query({"platform", "trunk", "before"});
  view.fetch("test", get_test, {});
  view.fetch("decisions", get_decisions, {{"test", id}, {"newest_first", "true"}, {"limit", "20"}});
  if (!view.fetch("history", get_history, filters)) return view.show("test", "");
  add_marks(data["history"]);
  view.offer_platforms();
  offer_merge(view, context);
  const auto older = data["history"]["older"];
  data["older_link"] = older.is_null() ? "" : address_of(context.request, {{"before", older.dump()}});
  data["newest_link"] = address_of(context.request, {{"before", ""}});
  data["downloads"] = view.downloads("/tests/" + id + "/history", filters);
  return view.show("test", data["test"]["name"]);
}

}  // namespace deflake::api::pages
