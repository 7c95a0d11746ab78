#include "service/trunk/trunk.hpp"

#include "detectors/quarantine/disable.hpp"
#include "detectors/quarantine/release.hpp"
#include "detectors/trunk/mainline.hpp"
#include "service/trunk/order.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/branches.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

using detectors::Breakage;
using detectors::TrunkStreaks;

TrunkStreaks by_test(const std::vector<TrunkStreak>& streaks) {
  TrunkStreaks found;
  for (const auto& streak : streaks) found.emplace(std::pair{streak.test, streak.variant}, streak);
  return found;
}

// The run may be of an old commit, or of history that is loaded late.
std::set<detectors::TestInVariant> mended_since(Transaction& db, const Run& run, std::span<const Failure> failures) {
  std::set<detectors::TestInVariant> mended;
  const storage::TrunkSpan later{run.platform, run.job, run.on_trunk()};
  if (failures.empty() || storage::trunk_commits(db, {run.platform, {}, later.after}, 1).empty()) return mended;
  std::map<std::string, TestSet> failed;
  for (const auto& failure : failures) failed[failure.variant].push_back(failure.test);
  for (auto& [variant, tests] : failed) {
    for (const auto& [test, commit] : last_passes(db, later, variant, std::move(tests))) mended.emplace(test, variant);
  }
  return mended;
}

}  // namespace

bool find_mainline(Transaction& db, Run& run) {
  const auto& settings = db.project.settings;
  const auto name = detectors::possible_mainline(run.change, settings);
  if (name.empty()) return false;
  const detectors::BranchFacts branch{
      storage::mainline_of_pull_request(db, name, detectors::window_start(db.project.time, settings)),
      storage::is_known_mainline(db, name)};
  run.change.mainline = detectors::mainline_of(run.change, branch, settings);
  return run.by.trusted && !branch.is_mainline && run.change.mainline == name && storage::has_pushes(db, name);
}

TrunkStreaks streaks_of_failed(Transaction& db, const std::string& platform, std::span<const Failure> failures) {
  return by_test(storage::streaks_of(db, platform, tests_that_failed(failures)));
}

void find_breakages(Transaction& db, TrunkChanges& changes, const Run& run,
                    std::span<const std::string_view> messages) {
  const auto& settings = db.project.settings;
  std::vector<Tracked> subjects;
  for (const auto& streak : changes.changed) {
    if (detectors::breakage_of(streak, 0, settings) != Breakage::none) subjects.emplace_back(streak.test);
  }
  if (subjects.empty()) return;
  const auto platform = changes.changed.front().platform;
  const auto records = storage::find_track_records(db, platform, subjects);
  std::map<std::pair<TrunkPlace, std::string>, std::map<TestId, std::pair<std::size_t, Breakage>>> by_start;
  for (std::size_t index = 0; index < messages.size(); ++index) {
    const auto& streak = changes.changed[index];
    const auto record = records.find({streak.test, platform});
    const auto rate = detectors::flake_rate(record == records.end() ? nullptr : &record->second, settings);
    if (const auto breakage = detectors::breakage_of(streak, rate, settings); breakage != Breakage::none)
      by_start[{streak.first(), streak.variant}][streak.test] = {index, breakage};
  }
  for (const auto& [start, found] : by_start) {
    TestSet tests;
    for (const auto& entry : found) tests.push_back(entry.first);
    const auto good =
        last_passes(db, {.platform = platform, .job = run.job, .before = start.first}, start.second, tests);
    for (const auto& [test, entry] : found) {
      const auto [index, breakage] = entry;
      auto& streak = changes.changed[index];
      streak.state = detectors::state_after(breakage, good.contains(test));
      if (streak.state != StreakState::broken) continue;
      const auto first_bad = breakage == Breakage::steady ? streak.first_steady_commit : streak.first_commit;
      changes.broken.emplace_back(
          streak,
          detectors::describe_breakage(breakage, streak, good.contains(test) ? storage::sha_of(db, good.at(test)) : "",
                                       first_bad == run.commit_id ? run.commit : storage::sha_of(db, first_bad),
                                       std::string{messages[index]}));
    }
  }
}

TrunkChanges follow_trunk(Transaction& db, const Run& run, detectors::Results& results) {
  TrunkChanges changes;
  if (results.tests.empty()) return changes;
  auto [extended, interrupted, ended] = detectors::follow_streaks(
      by_test(storage::load_streaks(db, run.platform, results.tests.front(), results.tests.back())), run, results,
      mended_since(db, run, results.failures));
  std::vector<std::string_view> messages;
  for (auto& [streak, index] : extended) {
    changes.changed.push_back(std::move(streak));
    messages.push_back(results.failures[index].message);
  }
  find_breakages(db, changes, run, messages);
  for (const auto& [streak, decision] : changes.broken)
    results.failures[results.failure_of(streak.test, streak.variant) - results.failures.data()].broken = true;
  std::ranges::move(interrupted, std::back_inserter(changes.changed));
  changes.ended = std::move(ended);
  return changes;
}

void save_trunk(Transaction& db, const TrunkChanges& changes, const Author& author) {
  storage::save_streaks(db, changes.changed);
  for (const auto& streak : changes.ended) storage::delete_streak(db, streak);
  TestSet ids;
  for (const auto& [streak, decision] : changes.broken) ids.push_back(streak.test);
  ids = as_set(std::move(ids));
  const auto tests = storage::find_tests(db, ids);
  const auto entries = storage::quarantines_of_tests(db, ids);
  for (auto [streak, decision] : changes.broken) {
    storage::mark_broken(db, streak);
    decision.test = tests.at(streak.test);
    if (entries.contains(streak.test)) decision.quarantine = entries.at(streak.test).listing.id;
    log_decision(db, decision, author);
  }
}

std::vector<std::string> last_good_commits(Transaction& db, std::span<const TrunkStreak> streaks) {
  std::map<std::tuple<RunId, TrunkPlace, std::string>, std::map<TestId, std::size_t>> alike;
  for (std::size_t index = 0; index < streaks.size(); ++index)
    alike[{streaks[index].last_run, streaks[index].first(), streaks[index].variant}][streaks[index].test] = index;
  std::vector<std::string> commits(streaks.size());
  for (const auto& [key, indexes] : alike) {
    const auto& one = streaks[indexes.begin()->second];
    const auto job = storage::find_run(db, one.last_run).value_or(Run{}).job;
    TestSet tests;
    for (const auto& entry : indexes) tests.push_back(entry.first);
    for (const auto& [test, commit] :
         last_passes(db, {.platform = one.platform, .job = job, .before = one.first()}, one.variant, tests))
      commits[indexes.at(test)] = storage::sha_of(db, commit);
  }
  return commits;
}

}  // namespace deflake::service
