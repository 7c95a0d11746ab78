#include "detectors/trunk/following.hpp"

namespace deflake::detectors {

bool is_broken(const TrunkStreaks& streaks, const Failure& failure) {
  const auto found = streaks.find({failure.test, failure.variant});
  return found != streaks.end() && found->second.state == StreakState::broken &&
         failure.signatures.contains(found->second.signature);
}

StreakChanges follow_streaks(TrunkStreaks streaks, const Run& run, const Results& results,
                             const std::set<TestInVariant>& mended) {
  StreakChanges changes;
  for (std::size_t index = 0; index < results.failures.size(); ++index) {
    const auto& failure = results.failures[index];
    // Among many repeats a flake always fails some, so only a run that begins with a failure makes a streak.
    if (failure.attempts.starts_with('P')) continue;
    const auto earlier = streaks.extract({failure.test, failure.variant});
    if (!failure.reliable || failure.is_machines_fault() || !failure.attempts.starts_with('F') ||
        mended.contains({failure.test, failure.variant}))
      continue;
    changes.extended.emplace_back(extend_streak(earlier ? std::optional{earlier.mapped()} : std::nullopt, run, failure),
                                  index);
  }
  for (const auto& [key, streak] : streaks) {
    if (!contains(results.passes_in(key.first, key.second), "P")) continue;
    const auto rest = interrupt_streak(streak, run);
    (rest ? changes.interrupted : changes.ended).push_back(rest.value_or(streak));
  }
  return changes;
}

StreakState state_after(Breakage breakage, bool has_passed_before) {
  return !has_passed_before && breakage == Breakage::on_first_try ? StreakState::always_flaky : StreakState::broken;
}

}  // namespace deflake::detectors
