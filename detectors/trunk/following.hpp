#pragma once

#include "detectors/runs/results.hpp"
#include "detectors/trunk/broken.hpp"

namespace deflake::detectors {

// What a trusted trunk run does to the streaks of its platform.

using TrunkStreaks = std::map<std::pair<TestId, std::string>, TrunkStreak>;  // By test and variant.

// Whether trunk is known to be broken for this failure.
bool is_broken(const TrunkStreaks& streaks, const Failure& failure);

struct StreakChanges {
  std::vector<std::pair<TrunkStreak, std::size_t>> extended;  // With the index of the failure that did it.
  std::vector<TrunkStreak> interrupted;
  std::vector<TrunkStreak> ended;
};
StreakChanges follow_streaks(TrunkStreaks streaks, const Run& run, const Results& results);

// What a streak that no flake rate explains comes to, given the last commit on which the test passed.
StreakState state_after(Breakage breakage, const TrunkStreak& streak, const std::optional<GoodCommit>& good);

}  // namespace deflake::detectors
