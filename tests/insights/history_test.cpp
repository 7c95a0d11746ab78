#include "insights/history.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/support/catch.hpp"
#include "util/names.hpp"

namespace deflake::insights::history_test {

PastResult seen(std::int64_t commit, const char* attempts, bool flaky = false, bool trunk = true) {
  return {.result = {.run = RunId{commit}, .attempts = attempts},
          .commit_id = CommitId{commit},
          .change = {.trunk = trunk},
          .platform = "linux",
          .flaky = flaky};
}

TEST_CASE("a cell shows the worst of its runs, and the rate leaves out what says nothing of the test") {
  struct Row {
    const char* what;
    std::vector<PastResult> results;
    std::string_view expected;
  };
  auto of_machine = seen(1, "F");
  of_machine.result.machines_fault = true;
  for (const auto& row :
       std::vector<Row>{{"a skip", {seen(1, "")}, "skipped, 0 of 0"},
                        {"passes", {seen(1, ""), seen(1, "PP")}, "passed, 0 of 2"},
                        {"the machine's failure", {seen(1, "P"), of_machine}, "infrastructure, 0 of 1"},
                        {"a flake", {of_machine, seen(1, "FP", true)}, "flaky, 1 of 2"},
                        {"a failure on trunk", {seen(1, "FP", true), seen(1, "F")}, "failed, 2 of 3"},
                        {"a branch's flake", {seen(1, "FP", true, false)}, "flaky, 1 of 2"},
                        {"a branch's own breakage", {seen(1, "F", false, false)}, "failed, 0 of 0"}}) {
    INFO(row.what);
    const auto line = grid_of(row.results).rows.at(0);
    CHECK(fmt::format("{}, {} of {}", name_of(line.cells.at(0).state), line.failures, line.executions) == row.expected);
  }
}

TEST_CASE("the grid shows 40 commits, and its rate reaches further") {
  std::vector<PastResult> results;
  for (int commit = 41; commit > 1; --commit) results.push_back(seen(commit, "P"));
  CHECK_FALSE(grid_of(results).older);
  CHECK(worst_rate(grid_of(results)) == 0.03);
  results.push_back(seen(1, "F"));
  const auto grid = grid_of(results);
  CHECK((grid.commits.size() == 40 && grid.older == 2_commit && grid.rows.at(0).cells.back().run == 41_run));
  CHECK(worst_rate(grid) == 1.0 / 41);
}

TEST_CASE("failures are grouped by signature, the commonest first, with five examples") {
  std::vector<PastFailure> failures(7, {.failure = {.signature = 2_signature}, .flaky = true});
  failures.front().failure.signature = 1_signature;
  failures.back() = {.failure = {.signature = 2_signature}, .commit = "oldest"};
  const auto groups = group_failures(failures);
  REQUIRE(groups.size() == 2);
  CHECK((groups[0].failures == 6 && groups[0].flaky == 5 && groups[0].examples.size() == 5 &&
         groups[0].first.commit == "oldest"));
}

TEST_CASE("companions are looked for in the newest 50 failing runs, outside incidents") {
  std::vector<PastFailure> failures{{{.run = 99_run, .incident = IncidentId{1}}}, {{.run = 60_run}}};
  for (int run = 60; run > 0; --run) failures.push_back({{.run = RunId{run}}});
  const auto runs = runs_to_compare(failures);
  CHECK((runs.size() == 50 && runs.front() == 60_run && runs.back() == 11_run));
}

TEST_CASE("a companion failed in at least two and a third of those runs") {
  const auto is_companion = [](std::size_t shared, std::size_t of) {
    std::vector<TestSet> failed(shared, {1_test, 2_test});
    failed.resize(of, {1_test});
    return !companions_in(failed, std::vector{1_test}).empty();
  };
  CHECK(is_companion(2, 6));
  CHECK_FALSE(is_companion(2, 7));
  CHECK_FALSE(is_companion(1, 1));
}

}  // namespace deflake::insights::history_test
