#pragma once

#include "detectors/trunk/following.hpp"
#include "model/quarantine/decision.hpp"
#include "service/quarantine/changes.hpp"

namespace deflake::service {

// Fills in the mainline of a run that is yet to be stored. Returns whether that makes one of a branch with earlier
// pushes.
bool find_mainline(Transaction& db, Run& run);

// Those of the tests that have failed, as they are stored.
detectors::TrunkStreaks streaks_of_failed(Transaction& db, const std::string& platform,
                                          std::span<const Failure> failures);

// What a trunk run does to trunk's streaks.
struct TrunkChanges {
  std::vector<TrunkStreak> changed;
  std::vector<TrunkStreak> ended;
  std::vector<std::pair<TrunkStreak, Decision>> broken;
};

// Writes nothing. It marks the failures that trunk is now broken for.
TrunkChanges follow_trunk(Transaction& db, const Run& run, detectors::Results& results);
void save_trunk(Transaction& db, const TrunkChanges& changes, const Author& author);

// Sets the state of those `changed` that no flake rate explains, and adds them to the `broken`. `messages` has the
// failure of each, in the `run` of trunk.
void find_breakages(Transaction& db, TrunkChanges& changes, const Run& run, std::span<const std::string_view> messages);

// For each streak, the last trunk commit before it on which its test passed, or "".
std::vector<std::string> last_good_commits(Transaction& db, std::span<const TrunkStreak> streaks);

}  // namespace deflake::service
