#include "api/pages/pages.hpp"
#include "api/pages/view.hpp"
#include "service/insights/searching.hpp"

namespace deflake::api::pages {
namespace {

constexpr auto failures_shown = "100";  // Of each cause.
constexpr std::size_t findings_shown = 100;

// The failures that are no step of the advice, by cause: new ones first, and what is excused last.
class Groups {
 public:
  explicit Groups(const Json& advice) {
    for (const auto& step : advice["steps"]) {
      if (!step["test"].is_null()) in_steps_.emplace(step["run"], step["test"]["test_id"]);
    }
  }

  bool is_step(const Json& item) const { return in_steps_.contains({item["run"], item["test_id"]}); }

  // Takes the failures out of a run's or a job's verdict, and returns how many it had in all.
  std::int64_t take_from(Json& verdict, const Json& where) {
    std::int64_t count = 0;
    for (auto& failure : verdict["failures"]) {
      failure.update(where);
      if (!is_step(failure)) group_of(failure).shown.push_back(std::move(failure));
      ++count;
    }
    for (const auto& kind : verdict["left_out"]) {
      group_of(kind).left_out += kind["failures"].get<std::int64_t>();
      count += kind["failures"].get<std::int64_t>();
    }
    verdict["failures"] = nullptr;
    return count;
  }

  Json json() const {
    return wire::array_of(groups_, [](const auto& entry) {
      const auto& [key, group] = entry;
      return Json{{"cause", std::get<2>(key)},
                  {"excused", std::get<0>(key)},
                  {"count", std::ssize(group.shown) + group.left_out},
                  {"left_out", group.left_out},
                  {"failures", group.shown}};
    });
  }

 private:
  struct Group {
    std::vector<Json> shown;
    std::int64_t left_out = 0;
  };

  Group& group_of(const Json& kind) { return groups_[{kind["excused"], kind["cause"] != "new", kind["cause"]}]; }

  std::map<std::tuple<bool, bool, std::string>, Group> groups_;
  std::set<std::pair<std::int64_t, std::int64_t>> in_steps_;  // By run and test.
};

// Takes the findings that are no step out of a run's or a job's verdict.
void take_findings(Json& verdict, const Json& platform, const Groups& groups, Json& all) {
  for (auto& finding : verdict["findings"]) {
    finding["platform"] = platform;
    if (all.size() < findings_shown && !groups.is_step(finding)) all.push_back(std::move(finding));
  }
  verdict.erase("findings");
}

Response show_verdict(const Context& context, Handler handler, const std::string& path, const std::string& title) {
  if (auto elsewhere = to_whole_hash(context)) return std::move(*elsewhere);
  View view{context, "runs"};
  const auto asked = view.query({"jobs", "head"}, {{"as_status", "true"}});
  auto in_brief = asked;
  in_brief.insert({{"limit", failures_shown}, {"advice", "true"}});
  if (!view.fetch("verdict", handler, in_brief)) return view.show("commit", title);
  Groups groups{view.data["verdict"]["advice"]};
  auto& jobs = view.data["verdict"]["jobs"];
  std::stable_partition(jobs.begin(), jobs.end(), [](const Json& job) { return job["status"] == "failed"; });
  for (auto& job : jobs) job["failures"] = groups.take_from(job, {{"platform", job["platform"]}, {"job", job["job"]}});
  auto findings = Json::array();
  for (auto& job : jobs) take_findings(job, Json(job["platform"]), groups, findings);
  view.data["findings"] = std::move(findings);
  view.data["groups"] = groups.json();
  view.data["heading"] = title;
  view.data["downloads"] = view.downloads(path, asked);
  return view.show("commit", title);
}

}  // namespace

Response show_runs(const Context& context) {
  if (auto elsewhere = to_whole_hash(context)) return std::move(*elsewhere);
  View view{context, "runs"};
  const auto filters = view.query({"platform", "branch", "commit", "ok", "cursor"}, {{"limit", "50"}});
  view.fetch("runs", get_runs, filters);
  view.offer_platforms();
  view.link_pages("runs");
  view.data["ok_choices"] = view.choices("ok", Json::array({"false", "true"}));
  view.data["downloads"] = view.downloads("/runs", filters);
  return view.show("runs", "Runs");
}

Response show_run(const Context& context) {
  View view{context, "runs"};
  const auto title = fmt::format("Run {}", context.id());
  if (!view.fetch("report", get_run, {{"limit", failures_shown}, {"advice", "true"}})) return view.show("run", title);
  Groups groups{view.data["report"]["advice"]};
  groups.take_from(view.data["report"]["verdict"], {{"platform", nullptr}, {"job", nullptr}});
  auto findings = Json::array();
  take_findings(view.data["report"]["verdict"], nullptr, groups, findings);
  view.data["findings"] = std::move(findings);
  view.data["groups"] = groups.json();
  const Json decided{{"items", view.data["report"]["decisions"]}};
  view.data["decided"] = decided;
  view.data["downloads"] = view.downloads(fmt::format("/runs/{}", context.id()), {});
  return view.show("run", title);
}

Response show_commit(const Context& context) {
  const auto& commit = context.path.at("commit");
  auto page = show_verdict(context, get_commit, "/commits/" + percent_encode(commit), "Commit " + shorten(commit, 44));
  const bool has_choice =
      page.status == 404 && !service::find_landmarks(context.service, context.call, "commit " + commit)
                                 .value_or(Page<Landmark>{})
                                 .items.empty();
  return has_choice && commit.size() < 40
             ? see_other(fmt::format("/projects/{}/search?q=commit%20{}", context.call.project, commit))
             : page;
}

Response show_pull_request(const Context& context) {
  return show_verdict(context, get_pull_request, fmt::format("/pulls/{}", context.id()),
                      fmt::format("Pull request #{}", context.id()));
}

}  // namespace deflake::api::pages
