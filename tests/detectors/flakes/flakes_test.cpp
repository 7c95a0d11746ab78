#include "detectors/flakes/flakes.hpp"

#include <algorithm>
#include <random>

#include "tests/support/catch.hpp"
#include "util/time.hpp"

namespace deflake::detectors {
namespace {

// A run per string, a minute apart.
std::vector<TestResult> runs(const std::vector<Attempts>& attempts) {
  std::vector<TestResult> results;
  for (const auto& seen : attempts) {
    const auto id = std::ssize(results) + 1;
    results.push_back({.run = RunId{id}, .time = TimePoint{std::chrono::minutes{id}}, .attempts = seen});
  }
  return results;
}

std::int64_t flakes(const std::vector<TestResult>& results) {
  std::int64_t count = 0;
  for (const auto& [run, finding] : find_flakes(results)) count += finding.flakes;
  return count;
}

TEST_CASE("a flake is a streak of failures of a test that also passed") {
  CHECK(flakes(runs({"FFP"})) == 1);
  CHECK(flakes(runs({"FPF"})) == 2);
  CHECK(flakes(runs({"PPPPPPPPPPFPPPPPPPPP"})) == 1);
  CHECK(flakes(runs({"F", "F", "P"})) == 1);
  CHECK(flakes(runs({"PF", "FF", "P", "F"})) == 2);
  CHECK(flakes(runs({"PPP"})) == 0);
}

TEST_CASE("a test that fails on every retry is not flaky") {
  const auto findings = find_flakes(runs({"FFF", "FFF"}));
  CHECK(findings.at(RunId{1}) == Finding{Flakiness::unsettled, false, 0});
  CHECK(findings.at(RunId{2}) == Finding{Flakiness::unsettled, false, 0});
}

TEST_CASE("runs are ordered by time and then attempt, never by arrival") {
  auto results = runs({"F", "P", "F", "F", "P", "PF"});
  const auto expected = find_flakes(results);
  std::mt19937 random{1};
  for (int round = 0; round < 20; ++round) {
    std::shuffle(results.begin(), results.end(), random);
    CHECK(find_flakes(results) == expected);
  }
  CHECK(flakes({{.run = RunId{1}, .attempt = 1, .attempts = "F"},
                {.run = RunId{2}, .attempt = 3, .attempts = "F"},
                {.run = RunId{3}, .attempt = 2, .attempts = "P"}}) == 2);
}

TEST_CASE("a pass in another job only casts doubt") {
  std::vector<TestResult> results{{.run = RunId{1}, .job = "py3.9", .attempts = "F"},
                                  {.run = RunId{2}, .job = "py3.12", .attempts = "P"}};
  CHECK(find_flakes(results).at(RunId{1}) == Finding{Flakiness::doubtful, false, 0});
  results.push_back({.run = RunId{3}, .job = "py3.9", .attempts = "P"});
  CHECK(find_flakes(results).at(RunId{1}) == Finding{Flakiness::flaky, true, 1});
}

TEST_CASE("rerunning the failing leg of a matrix does not borrow the other leg's pass") {
  const auto findings = find_flakes({{.run = RunId{1}, .attempt = 1, .ci_run = "7", .attempts = "F"},
                                     {.run = RunId{2}, .attempt = 1, .ci_run = "7", .attempts = "P"},
                                     {.run = RunId{3}, .attempt = 2, .ci_run = "7", .attempts = "F"},
                                     {.run = RunId{4}, .attempt = 3, .ci_run = "7", .attempts = "FP"}});
  CHECK(findings.at(RunId{1}).flakiness == Flakiness::doubtful);
  CHECK(findings.at(RunId{3}).flakiness == Flakiness::doubtful);
  CHECK(findings.at(RunId{4}).flakiness == Flakiness::flaky);
}

TEST_CASE("failures of an incident are flaky, but no flakes") {
  auto results = runs({"FF", "P"});
  results[0].incident = true;
  CHECK(find_flakes(results).at(RunId{1}) == Finding{Flakiness::flaky, true, 0});
}

TEST_CASE("a pass in isolation is told from one in the suite") {
  CHECK(find_flakes(runs({"Fp"})).at(RunId{1}) == Finding{Flakiness::flaky, false, 1});
}

}  // namespace
}  // namespace deflake::detectors
