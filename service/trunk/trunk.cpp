#include "service/trunk/trunk.hpp"

#include <algorithm>
#include <map>

#include "detectors/quarantine/release.hpp"
#include "detectors/trunk/broken.hpp"
#include "service/service.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

using detectors::Breakage;
using storage::Transaction;
using Streaks = std::map<std::pair<TestId, std::string>, TrunkStreak>;

Streaks streaks_between(Transaction& db, const Run& run, TestId first, TestId last) {
  Streaks streaks;
  for (auto& streak : storage::load_streaks(db, run.platform, first, last)) {
    streaks.emplace(std::pair{streak.test, streak.variant}, streak);
  }
  return streaks;
}

void announce(Transaction& db, const Run& run, Decision decision, TestId test) {
  decision.time = db.project.time;
  decision.test = storage::find_test(db, test).value();
  decision.by = rules;
  decision.run = run.id;
  if (const auto quarantine = storage::quarantine_of_test(db, test)) decision.quarantine = quarantine->listing.id;
  storage::append_decision(db, decision);
}

void check_for_breakage(Transaction& db, const Run& run, TrunkStreak& streak, Failure& failure) {
  const auto& settings = db.project.settings;
  const auto record = storage::find_track_record(db, run.platform, streak.test);
  const auto breakage =
      detectors::breakage_of(streak, detectors::flake_rate(record ? &*record : nullptr, settings), settings);
  if (breakage == Breakage::none) return;
  const auto good = storage::last_good_commit(db, streak);
  if (good && good->time > streak.last_time) return;  // The failures came late, and are over.
  if (!good && breakage == Breakage::on_first_try) {
    streak.state = StreakState::always_flaky;
    return;
  }
  streak.state = StreakState::broken;
  failure.broken = true;
  storage::mark_broken(db, streak);
  const auto first_bad = breakage == Breakage::steady ? streak.first_steady_commit : streak.first_commit;
  announce(db, run,
           detectors::describe_breakage(breakage, streak, good ? storage::sha_of(db, good->id) : "",
                                        storage::sha_of(db, first_bad), failure.message),
           streak.test);
}

bool passed_in_suite(const detectors::Results& results, const TrunkStreak& streak) {
  return std::ranges::any_of(results.parts, [&](const RunPart& part) {
    return part.reliable && !part.isolated && part.variant == streak.variant && has_test(part.ran, streak.test);
  });
}

}  // namespace

void mark_broken_failures(Transaction& db, const Run& run, std::vector<Failure>& failures) {
  if (failures.empty()) return;
  const auto streaks = streaks_between(db, run, failures.front().test, failures.back().test);
  for (auto& failure : failures) {
    const auto found = streaks.find({failure.test, failure.variant});
    failure.broken = found != streaks.end() && found->second.state == StreakState::broken &&
                     failure.signatures.contains(found->second.signature);
  }
}

void follow_trunk(Transaction& db, const Run& run, detectors::Results& results) {
  if (results.tests.empty()) return;
  storage::add_trunk_tests(db, run.platform, results.tests);
  auto streaks = streaks_between(db, run, results.tests.front(), results.tests.back());
  for (auto& failure : results.failures) {
    // Among many repeats a flake always fails some, so only a run that begins with a failure makes a streak.
    if (failure.attempts.starts_with('P')) continue;
    const auto earlier = streaks.extract({failure.test, failure.variant});
    if (!failure.reliable || failure.is_machines_fault() || !failure.attempts.starts_with('F')) continue;
    auto streak = detectors::extend_streak(earlier ? std::optional{earlier.mapped()} : std::nullopt, run, failure);
    check_for_breakage(db, run, streak, failure);
    storage::save_streak(db, streak);
  }
  for (const auto& [key, streak] : streaks) {
    if (!passed_in_suite(results, streak)) continue;
    const auto rest = detectors::interrupt_streak(streak, run);
    rest ? storage::save_streak(db, *rest) : storage::delete_streak(db, streak);
  }
}

}  // namespace deflake::service
