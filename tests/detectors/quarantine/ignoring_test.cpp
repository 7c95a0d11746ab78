#include "detectors/quarantine/ignoring.hpp"

#include <vector>

#include "tests/support/facts.hpp"

namespace deflake::detectors::ignoring_test {

TEST_CASE("an entry is ignored where a job that skips runs its test afresh, among the others") {
  struct Row {
    const char* what;
    Run run;
    Execution execution;
    std::size_t expected;
  };
  const std::vector<Listing> listings{
      {.id = 1_entry, .test = {1_test}, .automatic = {"linux"}},
      {.id = 2_entry, .match = Match::pattern, .test = {{}, "Net", "*", "*"}, .manual = ManualListing{{"linux"}}}};
  const Run skips{.platform = "linux", .list_mode = ListMode::skip};
  for (const auto& row :
       std::vector<Row>{{"its own entry and a pattern", skips, {.suite = "Net"}, 2},
                        {"only its own entry", skips, {.suite = "Disk"}, 1},
                        {"it was skipped", skips, {.suite = "Net", .outcome = Outcome::skipped}, 0},
                        {"it ran alone", skips, {.suite = "Net", .isolated = true}, 0},
                        {"it was replayed", skips, {.suite = "Net", .replayed = true}, 0},
                        {"the job mutes", {.platform = "linux"}, {.suite = "Net"}, 0},
                        {"the run is isolated",
                         {.platform = "linux", .isolated = true, .list_mode = ListMode::skip},
                         {.suite = "Net"},
                         0},
                        {"another platform", {.platform = "mac", .list_mode = ListMode::skip}, {.suite = "Net"}, 0},
                        {"the change claims to fix one",
                         {.platform = "linux", .fixes = {2}, .list_mode = ListMode::skip},
                         {.suite = "Net"},
                         1}}) {
    INFO(row.what);
    CHECK(entries_ignored(listings, row.run, {&row.execution, 1}, std::vector{1_test}).size() == row.expected);
  }
}

TEST_CASE("a job that ran a listed test is told whether its list was stale or not obeyed") {
  const Run run{.platform = "linux", .job = "unit", .list_version = 7};
  const std::string ran = "ignored linux: The job 'unit' that skips listed tests ran this one on linux. ";
  tables::check_rows({
      {"its list had the test", tables::show_whole(describe_ignoring(run, true)),
       ran + "Its list, version 7, has the test, so the list was not obeyed [job=unit list=not_obeyed list_version=7]"},
      {"it had not", tables::show_whole(describe_ignoring(run, false)),
       ran + "Its list, version 7, was stale [job=unit list=stale list_version=7]"},
      {"the job gave no version, and no name",
       tables::show_whole(describe_ignoring({.platform = "linux"}, std::nullopt)),
       "ignored linux: A job that skips listed tests ran this one on linux. It sent no list_version, so its list may "
       "be stale or not obeyed [list=unknown]"},
  });
}

}  // namespace deflake::detectors::ignoring_test
