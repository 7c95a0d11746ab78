#include "detectors/trunk/broken.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::broken_test {
namespace {

using namespace detectors;

using enum StreakState;

// A trunk run of a commit, an hour after that of the commit before.
struct Result {
  std::int64_t commit = 1;
  Attempts attempts = "F";
  SignatureId signature = 1_signature;
  Duration earlier{};
};

// "3 from 1, steady 2 from 2" is three commits from the first on, of which the last two had no pass.
std::string streak_after(const std::vector<Result>& results, StreakState state = unexplained) {
  std::optional<TrunkStreak> streak;
  for (const auto& [commit, attempts, signature, earlier] : results) {
    const auto time = now + commit * 1h - earlier;
    const Run run{.time = time, .commit_id = CommitId{commit}, .place = time.time_since_epoch().count()};
    const auto flakiness = passes_in(attempts) > 0 ? Flakiness::flaky : Flakiness::unsettled;
    const Failure failure{.signature = signature, .signatures = {signature}, .flakiness = flakiness};
    streak = attempts == "P" ? interrupt_streak(streak.value(), run) : extend_streak(streak, run, failure);
    if (streak) streak->state = state;
  }
  if (!streak) return "none";
  const auto steady = fmt::format(", steady {} from {}", streak->steady_commits, streak->first_bad());
  return fmt::format("{} from {}{}", streak->commits, streak->first_commit, streak->steady_commits > 0 ? steady : "");
}

TEST_CASE("a trunk streak counts the commits in a row on which a test failed one way") {
  check_rows({
      {"a first failure", streak_after({{1}}), "1 from 1, steady 1 from 1"},
      {"the next commit fails", streak_after({{1}, {2}}), "2 from 1, steady 2 from 1"},
      {"a rerun of the same commit does", streak_after({{1}, {2}, {2}}), "2 from 1, steady 2 from 1"},
      {"a rerun of an older one does", streak_after({{2}, {1}}), "1 from 2, steady 1 from 2"},
      {"a commit that arrived late does", streak_after({{1}, {.commit = 2, .earlier = 61min}}),
       "1 from 1, steady 1 from 1"},
      {"one of the same time does", streak_after({{1}, {.commit = 2, .earlier = 60min}}), "2 from 1, steady 2 from 1"},
      {"it passes on retry", streak_after({{1}, {2, "FP"}}), "2 from 1"},
      {"and then fails outright", streak_after({{1}, {2, "FP"}, {3}, {4}}), "4 from 1, steady 2 from 3"},
      {"another error begins anew", streak_after({{1}, {2, "F", 2_signature}}), "1 from 2, steady 1 from 2"},
      {"unless it is known to be broken", streak_after({{1}, {2, "F", 2_signature}}, broken),
       "2 from 1, steady 2 from 1"},
  });
}

TEST_CASE("a pass at the first try on a later commit ends a trunk streak") {
  check_rows({
      {"the next commit passes", streak_after({{1}, {2, "P"}}), "none"},
      {"even if it was broken", streak_after({{1}, {2}, {3, "P"}}, broken), "none"},
      {"a rerun of the same commit passes", streak_after({{1}, {2}, {2, "P"}}), "2 from 1"},
      {"a rerun of an older one does", streak_after({{2}, {1, "P"}}), "1 from 2, steady 1 from 2"},
      {"a commit that arrived late does", streak_after({{1}, {.commit = 2, .attempts = "P", .earlier = 61min}}),
       "1 from 1, steady 1 from 1"},
  });
}

TEST_CASE("a trunk streak knows its test, and its first and last run") {
  const Failure failure{.test = 3_test, .variant = "py3", .signature = 1_signature, .signatures = {1_signature}};
  const auto first = extend_streak({}, {.platform = "rocm", .time = now, .id = 5_run, .commit_id = 1_commit}, failure);
  const auto streak = extend_streak(first, {.time = now + 1h, .id = 6_run, .commit_id = 2_commit}, failure);
  CHECK(fmt::format("test {} on {}/{}, from {} to run {} at {}", streak.test, streak.platform, streak.variant,
                    format_time(streak.first_time), streak.last_run, format_time(streak.last_time)) ==
        "test 3 on rocm/py3, from 2024-10-04T00:00:00Z to run 6 at 2024-10-04T01:00:00Z");
}

std::string breakage(const TrunkStreak& streak, double flake_rate, const Settings& settings = defaults) {
  const auto found = breakage_of(streak, flake_rate, settings);
  return found == Breakage::none ? "none" : found == Breakage::steady ? "steady" : "on_first_try";
}

TEST_CASE("trunk is broken for a test whose flake rate gives its streak a chance below 0.1%") {
  check_rows({
      {"one commit is never enough", breakage({.commits = 1, .steady_commits = 1}, 0), "none"},
      {"two at a rate of 3.1% have 0.096%", breakage({.commits = 2, .steady_commits = 2}, 0.031), "steady"},
      {"at 3.2% they have 0.102%", breakage({.commits = 2, .steady_commits = 2}, 0.032), "none"},
      {"so that takes three", breakage({.commits = 3, .steady_commits = 3}, 0.032), "steady"},
      {"none of which had a pass", breakage({.commits = 3, .steady_commits = 2}, 0.032), "none"},
      {"just the chance that is set is not below it",
       breakage({.commits = 2, .steady_commits = 2}, 0.5, {.broken_chance = 0.25}), "none"},

      {"four commits that fail at the first try are never enough", breakage({.commits = 4}, 0), "none"},
      {"five at a rate of 25% have 0.098%", breakage({.commits = 5}, 0.25), "on_first_try"},
      {"at 26% they have 0.119%", breakage({.commits = 5}, 0.26), "none"},
      {"it never passed at once, so nothing broke it", breakage({.commits = 5, .state = always_flaky}, 0), "none"},
      {"until it fails outright", breakage({.commits = 5, .steady_commits = 2, .state = always_flaky}, 0), "steady"},

      {"failing outright comes first", breakage({.commits = 5, .steady_commits = 2}, 0), "steady"},
      {"it is said only once", breakage({.commits = 5, .steady_commits = 5, .state = broken}, 0), "none"},
  });
}

TEST_CASE("a broken decision names the commits to look between") {
  TrunkStreak streak{.platform = "linux", .commits = 5, .steady_commits = 2};
  CHECK(show_whole(describe_breakage(Breakage::steady, streak, "abc", "def", "No")) ==
        "broken linux: Failed on 2 trunk commits in a row on linux. The first bad commit is def, and the last good one "
        "is abc [failing_commits=2 first_bad=def last_good=abc message=No]");
  streak.variant = "py3";
  CHECK(show_whole(describe_breakage(Breakage::on_first_try, streak, "", "def", "No")) ==
        "broken linux: Failed at the first try on 5 trunk commits in a row on linux. It was not seen to pass before "
        "def, so no commit is known to be at fault [failing_commits=5 first_bad=def message=No variant=py3]");
}

}  // namespace
}  // namespace deflake::tables::broken_test
