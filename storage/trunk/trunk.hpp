#pragma once

#include "model/trunk/streak.hpp"
#include "storage/database.hpp"

// What trunk has and fails on each platform.
namespace deflake::storage {

// Those of the tests from `first` to `last`, in every variant.
std::vector<TrunkStreak> load_streaks(Transaction& db, const std::string& platform, TestId first, TestId last);
std::vector<TrunkStreak> streaks_of(Transaction& db, const std::string& platform, const TestSet& tests);
std::vector<TrunkStreak> broken_streaks_of(Transaction& db, TestId test);  // The newest first.
// Those that are broken and have failed since then, the newest first. "" is every platform.
std::vector<TrunkStreak> broken_streaks(Transaction& db, const std::string& platform, TimePoint since);
void save_streaks(Transaction& db, std::span<const TrunkStreak> streaks);
void delete_streak(Transaction& db, const TrunkStreak& streak);

void add_trunk_tests(Transaction& db, const std::string& platform, const TestSet& tests);

// Forgets those of `tests` that no stored run of trunk has.
void drop_unrun_trunk_tests(Transaction& db, const std::string& platform, TestSet tests);
bool has_trunk_tests(Transaction& db, const std::string& platform);
// Those of `tests` that trunk has never had. None, where it has had no test on the platform.
TestSet tests_new_to_trunk(Transaction& db, const std::string& platform, TestSet tests);

}  // namespace deflake::storage
