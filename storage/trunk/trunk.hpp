#pragma once

#include "model/trunk/streak.hpp"
#include "storage/database.hpp"

// What trunk has and fails on each platform.
namespace deflake::storage {

// Those of the tests from `first` to `last`, in every variant.
std::vector<TrunkStreak> load_streaks(Transaction& db, const std::string& platform, TestId first, TestId last);
// Those that are broken and have failed since then, the newest first. "" is every platform.
std::vector<TrunkStreak> broken_streaks(Transaction& db, const std::string& platform, TimePoint since);
void save_streak(Transaction& db, const TrunkStreak& streak);
void delete_streak(Transaction& db, const TrunkStreak& streak);

void add_trunk_tests(Transaction& db, const std::string& platform, const TestSet& tests);

// Nullopt where trunk has had no test on the platform.
std::optional<bool> trunk_has_test(Transaction& db, const std::string& platform, TestId test);

// The newest among the scope's recent runs.
std::optional<GoodCommit> last_good_commit(Transaction& db, const TrunkStreak& streak);

}  // namespace deflake::storage
