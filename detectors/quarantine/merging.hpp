#pragma once

#include "model/projects/settings.hpp"
#include "model/quarantine/quarantine.hpp"
#include "util/error.hpp"

namespace deflake::detectors {

// What becomes of a renamed test's entry and track records.

// Refuses a merge that would disable a protected test, or lose what a person asked for. An entry may be blank.
Result<void> check_entries_merge(const Test& old, const Listing& from, const Test& successor, const Listing& into,
                                 const Settings& settings);

// Where both tests have an entry, the successor's takes over. Returns the decision that closes the other, if it was
// open.
std::vector<Decision> fold_entry(Quarantine& from, Quarantine& into, const ReleaseMark& mark);

// The successor's entry less what a merge brought it. `from` and `into` are the two as they were before that. Where
// `into` is blank the entry was the other test's, so what remains has no id.
Quarantine without_merged_entry(Quarantine merged, const Quarantine& from, const Quarantine& into);

// The two records as one, where the successor has one of its own.
TrackRecord inherit_record(const TrackRecord& earlier, const std::optional<TrackRecord>& own, TestId successor);

}  // namespace deflake::detectors
