#include "api/pages/pages.hpp"
#include "api/pages/view.hpp"

namespace deflake::api::pages {
namespace {

constexpr std::size_t failures_shown = 100;
constexpr std::size_t files_shown = 300;

// By cause: new failures first, then what else blocks, then what is excused.
Json groups_of(const Json& failures) {
  std::map<std::tuple<bool, bool, std::string>, std::vector<const Json*>> by_cause;
  for (const auto& failure : failures)
    by_cause[{failure["excused"], failure["cause"] != "new", failure["cause"]}].push_back(&failure);
  return wire::array_of(by_cause, [](const auto& group) {
    const auto& members = group.second;
    const auto shown = std::span{members}.first(std::min(members.size(), failures_shown));
    return Json{{"cause", std::get<2>(group.first)},
                {"excused", std::get<0>(group.first)},
                {"count", members.size()},
                {"left_out", members.size() - shown.size()},
                {"failures", wire::array_of(shown, [](const Json* failure) { return *failure; })}};
  });
}

Response show_verdict(const Context& context, Handler handler, const std::string& path, const std::string& title) {
  View view{context, "runs"};
  if (!view.fetch("verdict", handler, view.query({"jobs"}))) return view.show("commit", title);
  auto failures = Json::array();
  auto& jobs = view.data["verdict"]["jobs"];
  std::stable_partition(jobs.begin(), jobs.end(), [](const Json& job) { return job["status"] == "failed"; });
  for (auto& job : jobs) {
    for (auto& failure : job["failures"]) {
      failure.update({{"platform", job["platform"]}, {"job", job["job"]}});
      failures.push_back(std::move(failure));
    }
    job["failures"] = job["failures"].size();
  }
  view.data["groups"] = groups_of(failures);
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
  if (!view.fetch("report", get_run, {})) return view.show("run", title);
  auto failures = std::exchange(view.data["report"]["verdict"]["failures"], nullptr);
  for (auto& failure : failures) failure.update({{"platform", nullptr}, {"job", nullptr}});
  view.data["groups"] = groups_of(failures);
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
