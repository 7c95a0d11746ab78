#pragma once

#include "storage/database.hpp"

// Which tests each entry that is not exact matches. That is stored, so that a list need not search for them.
namespace deflake::storage {

// Catches up with the entries that were listed or closed.
void match_patterns(Transaction& db);
// Catches up with tests that were added, changed or dropped.
void match_tests(Transaction& db, const TestSet& tests);

std::set<TestId> tests_matched_by_patterns(Transaction& db, const TestSet& among);

// For those of `listings` that are not exact, in the order of their ids.
std::map<QuarantineId, std::vector<Test>> tests_of_patterns(Transaction& db, std::span<const Listing> listings);

}  // namespace deflake::storage
