#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/watch.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

std::optional<Watch> find_watch(Transaction& db, const std::string& platform, TestId test);

// Those of the tests from `first` to `last`, in order.
std::vector<Watch> load_watches(Transaction& db, const std::string& platform, TestId first, TestId last);

std::vector<Watch> watches_of_test(Transaction& db, TestId test);
void save_watch(Transaction& db, const Watch& watch);

// Drops the watches of tests that have no quarantine, open or closed, and have not failed since `time`.
void drop_idle_watches(Transaction& db, TimePoint time);

}  // namespace deflake::storage
