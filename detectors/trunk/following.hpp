#pragma once

#include "detectors/runs/results.hpp"
#include "detectors/trunk/broken.hpp"

namespace deflake::detectors {

// What a trusted trunk run does to the streaks of its platform.

using TestInVariant = std::pair<TestId, std::string>;
using TrunkStreaks = std::map<TestInVariant, TrunkStreak>;

// Whether trunk is known to be broken for this failure.
bool is_broken(const TrunkStreaks& streaks, const Failure& failure);

struct StreakChanges {
  std::vector<std::pair<TrunkStreak, std::size_t>> extended;  // With the index of the failure that did it.
  std::vector<TrunkStreak> interrupted;
  std::vector<TrunkStreak> ended;
};
// The failures that a later commit has `mended` are no news.
StreakChanges follow_streaks(TrunkStreaks streaks, const Run& run, const Results& results,
                             const std::set<TestInVariant>& mended = {});

// What a streak that no flake rate explains comes to.
StreakState state_after(Breakage breakage, bool has_passed_before);

}  // namespace deflake::detectors
