#include "detectors/trunk/following.hpp"

#include <optional>
#include <string_view>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors::following_test {

const TrunkStreak failing{
    .test = 1_test, .signature = 1_signature, .commits = 1, .steady_commits = 1, .last_commit = 4_commit};

TEST_CASE("a trunk run extends a streak, interrupts it, ends it or leaves it be") {
  struct Row {
    const char* what;
    std::vector<Failure> failures;
    RunPart part;
    CommitId commit;
    std::string_view expected;
  };
  const auto failure = [](const char* attempts) {
    return Failure{.test = 1_test, .attempts = attempts, .signatures = {1_signature}};
  };
  const RunPart ran{.ran = {1_test}};
  for (const auto& row : std::vector<Row>{
           {"a failure at the first try", {failure("F")}, ran, 5_commit, "extended"},
           {"even where a retry passes", {failure("FP")}, ran, 5_commit, "extended"},
           {"a failure among later repeats", {failure("PF")}, ran, 5_commit, "ended"},
           {"a failure alone", {failure("f")}, ran, 5_commit, ""},
           {"the machine's failure", {{.test = 1_test, .attempts = "F", .infrastructure = "DNS"}}, ran, 5_commit, ""},
           {"a replayed failure", {{.test = 1_test, .attempts = "F", .reliable = false}}, ran, 5_commit, ""},
           {"a pass on a new commit", {}, ran, 5_commit, "ended"},
           {"a pass on the failing commit", {}, ran, 4_commit, "interrupted"},
           {"a pass alone", {}, {.isolated = true, .ran = {1_test}}, 5_commit, ""},
           {"a crashed run's pass", {}, {.reliable = false, .ran = {1_test}}, 5_commit, ""},
           {"a pass in another variant", {}, {.variant = "py3", .ran = {1_test}}, 5_commit, ""},
           {"a skip", {}, {.skipped = {1_test}}, 5_commit, ""}}) {
    INFO(row.what);
    const auto [extended, interrupted, ended] =
        follow_streaks({{{1_test, ""}, failing}}, {.commit_id = row.commit}, {{row.part}, row.failures});
    CHECK(join_present({extended.empty() ? "" : "extended", interrupted.empty() ? "" : "interrupted",
                        ended.empty() ? "" : "ended"},
                       " ") == row.expected);
    if (!extended.empty()) CHECK(extended.front().first.commits == 2);
  }
}

TEST_CASE("trunk is broken for a failure with the broken streak's variant and signature") {
  auto broken = failing;
  broken.state = StreakState::broken;
  const Failure failure{.test = 1_test, .signatures = {1_signature, 2_signature}};
  CHECK(is_broken({{{1_test, ""}, broken}}, failure));
  CHECK_FALSE(is_broken({{{1_test, ""}, failing}}, failure));
  CHECK_FALSE(is_broken({{{1_test, "py3"}, broken}}, failure));
  CHECK_FALSE(is_broken({{{1_test, ""}, broken}}, {.test = 1_test, .signatures = {2_signature}}));
}

TEST_CASE("an unlikely streak is a breakage, unless the test never passed at once") {
  CHECK(state_after(Breakage::steady, true) == StreakState::broken);
  CHECK(state_after(Breakage::steady, false) == StreakState::broken);
  CHECK(state_after(Breakage::on_first_try, true) == StreakState::broken);
  CHECK(state_after(Breakage::on_first_try, false) == StreakState::always_flaky);
}

}  // namespace deflake::detectors::following_test
