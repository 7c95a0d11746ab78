#include "detectors/quarantine/repeats.hpp"

#include <optional>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors {

TEST_CASE("a release asks for the passes that it lacks, and a proof for all") {
  struct Case {
    std::optional<Progress> progress;
    std::int64_t for_release;
    std::int64_t for_proof;
    bool alone;
  };
  for (const auto& row :
       std::vector<Case>{{std::nullopt, 30, 30, true},
                         {Progress{.passes = 69, .passes_needed = 100, .isolated_passes_count = true}, 31, 100, true},
                         {Progress{.passes = 71, .passes_needed = 100}, 30, 100, false},
                         {Progress{.passes = 200, .passes_needed = 100}, 30, 100, false}}) {
    ClientList::Entry entry{.tests = {{1_test}}};
    if (row.progress) entry.listing.progress = std::vector{*row.progress};
    const auto goals = goals_for_release({.entries = {entry, {.tests = entry.tests}}});
    REQUIRE(goals.size() == 1);
    CHECK(goals[0].wanted == row.for_release);
    CHECK(passes_to_prove_whole({.entries = {entry}}, 1_test) == row.for_proof);
    CHECK(counts_alone({.entries = {entry}}, 1_test) == row.alone);
  }
}

TEST_CASE("a test is repeated until it has its passes, fails, or is not found") {
  const Execution pass{.name = "t"};
  struct Case {
    const char* story;
    std::vector<Execution> round;
    bool crashed;
    std::int64_t left;
    bool met;
  };
  for (const auto& row :
       std::vector<Case>{{"one pass is lacking", {pass}, false, 1, false},
                         {"it has them all", {pass, pass}, false, 0, true},
                         {"it failed", {pass, pass, {.name = "t", .outcome = Outcome::failed}}, false, 0, false},
                         {"the round crashed", {pass, pass}, true, 2, false},
                         {"it was skipped", {{.name = "t", .outcome = Outcome::skipped}}, false, 0, false},
                         {"its passes are from a cache",
                          {{.name = "t", .replayed = true}, {.name = "t", .replayed = true}},
                          false,
                          0,
                          false},
                         {"only others ran", {{.name = "u"}}, false, 0, false}}) {
    INFO(row.story);
    Report report;
    report.executions = row.round;
    if (row.crashed) report.problems = {"Crash"};
    std::vector<PassGoal> goals{{{.name = "t"}, 2}};
    count_round(goals, report);
    CHECK(goals[0].left() == row.left);
    CHECK(goals[0].is_met() == row.met);
  }
}

TEST_CASE("a round grows fourfold at most, and takes half the time that is left at most") {
  CHECK(repeats_of_next_round(10, 10, 1000, true) == 40);
  CHECK(repeats_of_next_round(10, 10, 78, true) == 39);
  CHECK(repeats_of_next_round(10, 10, 1, true) == 1);
  CHECK(repeats_of_next_round(10, 10, 0.9, true) == 0);
  CHECK(repeats_of_next_round(1, 10, 1000, false) == 1);
  CHECK(repeats_of_next_round(1, 10, 9, false) == 0);
}

TEST_CASE("a selection that matches nothing is no crash") {
  struct Case {
    int exit_code;
    bool wrote_report;
    std::size_t problems;
    Counts counts;
    bool explained;
    bool matched_none;
  };
  for (const auto& row : std::vector<Case>{{0, false, 1, {}, false, true},
                                           {1, false, 1, {}, false, false},
                                           {1, true, 1, {.skipped = 3}, false, true},
                                           {4, true, 1, {}, false, true},
                                           {2, true, 1, {}, false, false},
                                           {1, true, 2, {}, false, false},
                                           {1, true, 1, {}, true, false},
                                           {1, true, 1, {.passed = 1}, false, false}}) {
    Report report;
    report.problems.resize(row.problems);
    report.counts = row.counts;
    report.explains_exit_code = row.explained;
    CHECK(matched_no_test(report, row.exit_code, row.wrote_report) == row.matched_none);
  }
}

}  // namespace deflake::detectors
