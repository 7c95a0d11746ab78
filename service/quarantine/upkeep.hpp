#pragma once

#include "model/runs/run.hpp"
#include "storage/database.hpp"

// Changes to the disable list that come from the passing of time or from the settings, and from no failure.
namespace deflake::service {

bool list_needs_upkeep(storage::Transaction& db, TimePoint now);

// Ends the manual entries whose `until` has come, and follows `always_disable` and `never_disable`.
void keep_up_list(storage::Transaction& db, TimePoint now);

// Moves project time on to a trusted run. Returns whether a new day began.
bool advance_time(Project& project, TimePoint time);

// Notes that these tests exist. On a new day, closes the entries of tests that have long been absent.
void note_presence(storage::Transaction& db, const Run& run, const TestSet& tests, bool new_day);

}  // namespace deflake::service
