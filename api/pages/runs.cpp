#include "api/pages/pages.hpp"
#include "api/pages/view.hpp"

namespace deflake::api::pages {
namespace {

constexpr auto failures_shown = "100";  // Of each cause.
constexpr std::size_t findings_shown = 100;
constexpr std::size_t files_shown = 300;

// By cause: new failures first, then what else blocks, then what is excused.
class Groups {
 public:
  // Takes the failures out of a run's or a job's verdict, and returns how many it had in all.
  std::int64_t take_from(Json& verdict, const Json& where) {
    std::int64_t count = 0;
    for (auto& failure : verdict["failures"]) {
      failure.update(where);
      group_of(failure).shown.push_back(std::move(failure));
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
};

// Takes the findings out of a run's or a job's verdict.
void take_findings(Json& verdict, const Json& platform, Json& all) {
  for (auto& finding : verdict["findings"]) {
    finding["platform"] = platform;
    if (all.size() < findings_shown) all.push_back(std::move(finding));
  }
  verdict.erase("findings");
}

Response show_verdict(const Context& context, Handler handler, const std::string& path, const std::string& title) {
  View view{context, "runs"};
  if (!view.fetch("verdict", handler, view.query({"jobs"}, {{"limit", failures_shown}})))
    return view.show("commit", title);
  Groups groups;
  auto& jobs = view.data["verdict"]["jobs"];
  std::stable_partition(jobs.begin(), jobs.end(), [](const Json& job) { return job["status"] == "failed"; });
  for (auto& job : jobs) job["failures"] = groups.take_from(job, {{"platform", job["platform"]}, {"job", job["job"]}});
  auto findings = Json::array();
  for (auto& job : jobs) take_findings(job, Json(job["platform"]), findings);
  view.data["findings"] = std::move(findings);
  view.data["groups"] = groups.json();
  view.data["heading"] = title;
  view.data["downloads"] = view.downloads(path, view.query({"jobs"}));
  return view.show("commit", title);
}

bool has_failures(const Json& file) {
  return std::any_of(file["cells"].begin(), file["cells"].end(),
                     [](const Json& cell) { return cell["failed"] > 0 || cell["flaky"] > 0; });
}

// Bars share one scale, so that the eye finds the difference.
void scale_bars(Json& rows) {
  std::int64_t most = 1;
  for (const auto& row : rows) {
    for (const auto& cell : row["cells"]) most = std::max(most, cell["failed"].get<std::int64_t>());
  }
  for (auto& row : rows) {
    for (auto& cell : row["cells"]) cell["bar"] = cell["failed"].get<std::int64_t>() * 99 / most + 1;
  }
}

}  // namespace

Response show_runs(const Context& context) {
  View view{context, "runs"};
  const auto filters = view.query({"platform", "branch", "ok", "cursor"}, {{"limit", "50"}});
  view.fetch("runs", get_runs, filters);
  view.offer_platforms();
  view.link_next("runs");
  view.data["ok_choices"] = view.choices("ok", Json::array({"false", "true"}));
  view.data["downloads"] = view.downloads("/runs", filters);
  return view.show("runs", "Runs");
}

Response show_run(const Context& context) {
  View view{context, "runs"};
  const auto title = fmt::format("Run {}", context.id());
  if (!view.fetch("report", get_run, {{"limit", failures_shown}})) return view.show("run", title);
  Groups groups;
  groups.take_from(view.data["report"]["verdict"], {{"platform", nullptr}, {"job", nullptr}});
  auto findings = Json::array();
  take_findings(view.data["report"]["verdict"], nullptr, findings);
  view.data["findings"] = std::move(findings);
  view.data["groups"] = groups.json();
  const Json decided{{"items", view.data["report"]["decisions"]}};
  view.data["decided"] = decided;
  view.data["downloads"] = view.downloads(fmt::format("/runs/{}", context.id()), {});
  return view.show("run", title);
}

Response show_commit(const Context& context) {
  const auto& commit = context.path.at("commit");
  return show_verdict(context, get_commit, "/commits/" + percent_encode(commit), "Commit " + shorten(commit, 44));
}

Response show_pull_request(const Context& context) {
  return show_verdict(context, get_pull_request, fmt::format("/pulls/{}", context.id()),
                      fmt::format("Pull request #{}", context.id()));
}

Response show_comparison(const Context& context) {
  View view{context, "compare"};
  auto& data = view.data;
  const auto filters = view.query({"runs", "platforms", "commit"});
  data["downloads"] = view.downloads("/compare", filters);
  if (!view.fetch("comparison", get_comparison, filters)) {
    // The form stays, so that the choice can be mended.
    const auto refusal = view.show("compare", "");
    View form{context, "compare"};
    form.data.update({{"comparison", nullptr}, {"mistake", Json::parse(refusal.body)["detail"]}});
    return form.show("compare", "Compare", refusal.status);
  }
  auto& files = data["comparison"]["files"];
  const auto all = files.size();
  files.erase(std::find_if_not(files.begin(), files.end(), has_failures), files.end());
  const auto failing = files.size();
  if (failing > files_shown) files.erase(files.begin() + files_shown, files.end());
  scale_bars(files);
  scale_bars(data["comparison"]["folders"]);
  data.update(
      {{"mistake", nullptr}, {"clean_files", all - failing}, {"left_out", failing - std::min(failing, files_shown)}});
  return view.show("compare", "Compare");
}

}  // namespace deflake::api::pages
