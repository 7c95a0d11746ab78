#include "api/pages/pages.hpp"
#include "api/pages/view.hpp"

namespace deflake::api::pages {
namespace {

// The CSV has the rest.
constexpr std::size_t files_shown = 300;
constexpr std::size_t groups_shown = 200;
constexpr std::size_t names_shown = 1000;  // Of one difference, in each of its two groupings.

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

// Gives the groups the names of their tests, and returns how many tests are left without.
std::size_t name_tests(Json& groups, const std::map<std::int64_t, const Json*>& tests) {
  std::size_t named = 0;
  std::size_t all = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    auto& group = groups[index];
    auto names = Json::array();
    for (const auto& id : group["test_ids"]) {
      if (index >= groups_shown || named == names_shown) break;
      names.push_back({{"test_id", id}, {"name", tests.at(id)->at("name")}});
      ++named;
    }
    const auto count = group["test_ids"].size();
    all += count;
    group.update({{"count", count}, {"unnamed", count - names.size()}, {"test_ids", nullptr}});
    group["names"] = std::move(names);
  }
  if (groups.size() > groups_shown) groups.erase(groups.begin() + groups_shown, groups.end());
  return all - named;
}

void add_names(Json& comparison) {
  std::map<std::int64_t, const Json*> tests;
  for (const auto& file : comparison["files"]) {
    for (const auto& test : file["failing"]) tests.emplace(test["test_id"], &test);
  }
  for (auto& difference : comparison["differences"]) {
    const auto left_out = std::max(name_tests(difference["suites"], tests), name_tests(difference["failures"], tests));
    difference["left_out"] = left_out;
  }
  for (auto& file : comparison["files"]) file["failing"] = nullptr;
}

// The runs of the first column's commit, to pick from.
void offer_runs(View& view, const Context& context) {
  const auto columns = view.data["comparison"]["columns"];
  if (!view.fetch("of_commit", get_runs, {{"commit", columns.front()["commit"]}, {"limit", "100"}})) return;
  const auto given = context.given("runs");
  const auto picked = split(given, ", +");
  for (auto& run : view.data["of_commit"]["items"]) run["picked"] = std::ranges::count(picked, run["id"].dump()) > 0;
}

}  // namespace

Response show_comparison(const Context& context) {
  if (auto elsewhere = to_whole_hash(context)) return std::move(*elsewhere);
  View view{context, "compare"};
  auto& data = view.data;
  const auto filters = view.query({"runs", "platforms", "commit"});
  data["downloads"] = view.downloads("/compare", filters);
  data["test_downloads"] = view.downloads("/compare/tests", filters);
  if (!view.fetch_or_note("comparison", get_comparison, filters)) return view.show("compare", "Compare");
  add_names(data["comparison"]);
  auto& files = data["comparison"]["files"];
  const auto all = files.size();
  files.erase(std::find_if_not(files.begin(), files.end(), has_failures), files.end());
  const auto failing = files.size();
  if (failing > files_shown) files.erase(files.begin() + files_shown, files.end());
  scale_bars(files);
  scale_bars(data["comparison"]["folders"]);
  data.update({{"clean_files", all - failing}, {"files_left_out", failing - std::min(failing, files_shown)}});
  offer_runs(view, context);
  return view.show("compare", "Compare");
}

}  // namespace deflake::api::pages
