#include "detectors/quarantine/disable.hpp"

#include <chrono>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "detectors/quarantine/life_cycle.hpp"
#include "model/runs/change.hpp"
#include "tests/support/catch.hpp"
#include "util/names.hpp"

namespace deflake::detectors {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

const TimePoint now{days{20'000}};
const Change trunk{.trunk = true, .branch = "main"};
const std::string rocm = "rocm";

PastFailure flake(std::int64_t commit, Duration ago, const Change& change = trunk, std::int64_t signature = 1) {
  return {.failure = {.run = RunId{commit},
                      .attempts = "FP",
                      .signature = SignatureId{signature},
                      .signatures = {SignatureId{signature}},
                      .flakes = 1},
          .commit_id = CommitId{commit},
          .change = change,
          .time = now - ago,
          .passes_on_commit = 1,
          .failures_on_commit = 1};
}

std::string_view action(const std::vector<PastFailure>& flakes, const Quarantine& quarantine = {}) {
  const auto decision = consider_disabling({quarantine, rocm, flakes, now}, {});
  return decision ? name_of(decision->action) : "none";
}

TEST_CASE("two flakes in the window, one of them on trunk, earn a disable") {
  const std::vector flakes{flake(2, 0h), flake(1, 3h, {.branch = "topic"})};
  const auto decision = consider_disabling({Quarantine{}, rocm, flakes, now}, {}).value();
  CHECK(decision.action == Action::disable);
  CHECK(decision.reason == "Flaky in 2 runs on rocm in the past 3 hours: 2 failures, 2 passes");
  CHECK(action({flake(2, 0h)}) == "none");
  CHECK(action({flake(2, 0h), flake(1, days{14})}) == "disable");
  CHECK(action({flake(2, 0h), flake(1, days{14} + 1s)}) == "none");
}

TEST_CASE("off trunk it takes three different changes") {
  const auto on = [](const Change& a, const Change& b, const Change& c) {
    return action({flake(3, 0h, a), flake(2, 1h, b), flake(1, 2h, c)});
  };
  CHECK(on({.branch = "a"}, {.branch = "b"}, {.branch = "c"}) == "disable");
  CHECK(on({.branch = "patch-1", .pr = 1}, {.branch = "patch-1", .pr = 2}, {.pr = 3}) == "disable");
  CHECK(on({.branch = "a"}, {.branch = "a"}, {.branch = "b"}) == "none");
  CHECK(on({.branch = "a"}, {.branch = "a", .pr = 1}, {.branch = "b"}) == "none");
}

TEST_CASE("a listed test widens on one trunk flake only with a signature it is listed for") {
  const Quarantine listed{.listing = {.id = QuarantineId{1}, .automatic = {"linux"}}, .signatures = {SignatureId{1}}};
  CHECK(action({flake(1, 0h)}, listed) == "widen");
  CHECK(action({flake(1, 0h, trunk, 2)}, listed) == "none");
  CHECK(action({flake(1, 0h, {.branch = "topic"})}, listed) == "none");
  CHECK(action({flake(2, 0h, trunk, 2), flake(1, 1h, trunk, 2)}, listed) == "widen");
}

TEST_CASE("only commits first seen after a release can reopen it") {
  Quarantine released{.listing = {.id = QuarantineId{1}, .automatic = {rocm}}, .signatures = {SignatureId{1}}};
  release(released, rocm, {.last_commit = CommitId{5}, .time = now - 2h}, "fixed");
  CHECK(action({flake(5, 0h), flake(4, 1h)}, released) == "none");
  CHECK(action({flake(6, 3h)}, released) == "none");
  CHECK(action({flake(6, 0h)}, released) == "reopen");
  CHECK(action({flake(6, 0h, trunk, 2), flake(5, 1h, trunk, 2)}, released) == "none");
  CHECK(action({flake(7, 0h, trunk, 2), flake(6, 1h, trunk, 2)}, released) == "reopen");
}

TEST_CASE("an error seen on a single branch is not one that the test is listed for") {
  Quarantine quarantine;
  const std::vector flakes{flake(1, 0h, trunk, 1), flake(2, 0h, {.branch = "a"}, 2), flake(3, 0h, {.branch = "a"}, 2),
                           flake(4, 0h, {.branch = "a"}, 3), flake(5, 0h, {.branch = "b"}, 3)};
  CHECK(learn_signatures(quarantine, flakes));
  CHECK(quarantine.signatures == std::set{SignatureId{1}, SignatureId{3}});
  CHECK_FALSE(learn_signatures(quarantine, flakes));
}

}  // namespace
}  // namespace deflake::detectors
