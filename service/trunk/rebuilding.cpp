#include "service/trunk/rebuilding.hpp"

#include "detectors/flakes/comparing.hpp"
#include "service/trunk/trunk.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/trunk/commits.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

constexpr std::int64_t commits_to_rebuild_from = 200;

struct FailedCommit {
  TrunkPlace place;
  std::vector<PastFailure> failures;  // Those that make a streak.
  bool passed_at_once = false;
};

// For each test, the commits since the last on which it passed at once and had no such failure, the newest first.
std::map<TestId, std::vector<FailedCommit>> commits_since_pass(Transaction& db, const std::string& platform,
                                                               const std::string& variant, TestSet tests) {
  std::map<TestId, std::vector<FailedCommit>> found;
  for (const auto& place : storage::trunk_commits(db, {platform}, commits_to_rebuild_from)) {
    if (tests.empty()) break;
    const Scope scope{place.commit, platform, variant};
    auto passed = storage::tests_run_in(db, scope, tests, false);
    auto failed = storage::failures_in_scope(db, scope, tests);
    TestSet failed_tests;
    for (const auto& entry : failed) failed_tests.push_back(entry.first);
    auto executions = storage::find_executions(db, scope, failed_tests, detectors::compared_runs);
    std::set<TestId> still_open;
    for (auto& [test, failures] : failed) {
      const bool passed_at_once =
          std::ranges::any_of(detectors::with_failures(executions[test], failures),
                              [](const TestResult& result) { return result.attempts.starts_with('P'); });
      std::erase_if(failures, [](const PastFailure& past) {
        return !past.change.trunk || past.failure.is_machines_fault() || !past.failure.attempts.starts_with('F');
      });
      if (!failures.empty() || !passed_at_once) still_open.insert(test);
      if (!failures.empty()) found[test].push_back({place, std::move(failures), passed_at_once});
    }
    std::erase_if(tests, [&](TestId test) { return has_test(passed, test) && !still_open.contains(test); });
  }
  return found;
}

TrunkStreak streak_through(const std::vector<FailedCommit>& commits) {
  std::optional<TrunkStreak> streak;
  for (auto left = commits.size(); left > 0; --left) {
    const auto& commit = commits[left - 1];
    Run run{.commit_id = commit.place.commit, .place = commit.place.place};
    for (const auto& past : commit.failures) {
      run.id = past.failure.run;
      run.platform = past.platform;
      run.time = past.time;
      streak = detectors::extend_streak(streak, run, past.failure);
    }
    if (commit.passed_at_once) streak = detectors::interrupt_streak(streak.value(), run);
  }
  return streak.value();
}

}  // namespace

void rebuild_streaks(Transaction& db, const Run& run, const std::string& variant, const TestSet& tests,
                     const Author& author) {
  TrunkChanges changes;
  std::map<TestId, TrunkStreak> were_broken;
  for (const auto& streak : storage::streaks_of(db, run.platform, tests)) {
    if (streak.variant != variant) continue;
    storage::delete_streak(db, streak);
    if (streak.state == StreakState::broken) were_broken[streak.test] = streak;
  }
  const auto failed = commits_since_pass(db, run.platform, variant, tests);
  std::vector<std::string_view> messages;
  for (const auto& [test, commits] : failed) {
    changes.changed.push_back(streak_through(commits));
    messages.push_back(commits.front().failures.back().failure.message);
  }
  find_breakages(db, changes, run, messages);
  // What is broken as before is no news.
  std::erase_if(changes.broken, [&](const auto& broken) { return were_broken.erase(broken.first.test) > 0; });
  for (const auto& [test, streak] : were_broken) storage::mark_broken(db, streak, false);
  save_trunk(db, changes, author);
}

}  // namespace deflake::service
