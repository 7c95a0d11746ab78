#include "detectors/flakes.hpp"

#include <algorithm>
#include <random>

#include "tests/support/catch.hpp"

namespace deflake::detectors {
namespace {

// A run per string, a minute apart.
std::vector<Sighting> runs(const std::vector<Attempts>& attempts) {
  std::vector<Sighting> sightings;
  for (const auto& seen : attempts) {
    const auto id = std::ssize(sightings) + 1;
    sightings.push_back({.run = id, .time = TimePoint{std::chrono::minutes{id}}, .attempts = seen});
  }
  return sightings;
}

std::int64_t flakes(const std::vector<Sighting>& sightings) {
  std::int64_t count = 0;
  for (const auto& [run, finding] : find_flakes(sightings)) count += finding.flakes;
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
  CHECK(findings.at(1) == Finding{Standing::unsettled, false, 0});
  CHECK(findings.at(2) == Finding{Standing::unsettled, false, 0});
}

TEST_CASE("runs are ordered by time and then attempt, never by arrival") {
  auto sightings = runs({"F", "P", "F", "F", "P", "PF"});
  const auto expected = find_flakes(sightings);
  std::mt19937 random{1};
  for (int round = 0; round < 20; ++round) {
    std::shuffle(sightings.begin(), sightings.end(), random);
    CHECK(find_flakes(sightings) == expected);
  }
  CHECK(flakes({{.run = 1, .attempt = 1, .attempts = "F"},
                {.run = 2, .attempt = 3, .attempts = "F"},
                {.run = 3, .attempt = 2, .attempts = "P"}}) == 2);
}

TEST_CASE("a pass in another job only casts doubt") {
  std::vector<Sighting> sightings{{.run = 1, .job = "py3.9", .attempts = "F"},
                                  {.run = 2, .job = "py3.12", .attempts = "P"}};
  CHECK(find_flakes(sightings).at(1) == Finding{Standing::doubtful, false, 0});
  sightings.push_back({.run = 3, .job = "py3.9", .attempts = "P"});
  CHECK(find_flakes(sightings).at(1) == Finding{Standing::flaky, true, 1});
}

TEST_CASE("rerunning the failing leg of a matrix does not borrow the other leg's pass") {
  const auto findings = find_flakes({{.run = 1, .attempt = 1, .ci_run = "7", .attempts = "F"},
                                     {.run = 2, .attempt = 1, .ci_run = "7", .attempts = "P"},
                                     {.run = 3, .attempt = 2, .ci_run = "7", .attempts = "F"},
                                     {.run = 4, .attempt = 3, .ci_run = "7", .attempts = "FP"}});
  CHECK(findings.at(1).standing == Standing::doubtful);
  CHECK(findings.at(3).standing == Standing::doubtful);
  CHECK(findings.at(4).standing == Standing::flaky);
}

TEST_CASE("failures of an incident are flaky, but no flakes") {
  auto sightings = runs({"FF", "P"});
  sightings[0].incident = true;
  CHECK(find_flakes(sightings).at(1) == Finding{Standing::flaky, true, 0});
}

TEST_CASE("a pass in isolation is told from one in the suite") {
  CHECK(find_flakes(runs({"Fp"})).at(1) == Finding{Standing::flaky, false, 1});
}

}  // namespace
}  // namespace deflake::detectors
