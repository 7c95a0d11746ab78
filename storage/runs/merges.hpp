#pragma once

#include "model/quarantine/quarantine.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// The test, and then those that were merged into it.
std::vector<TestId> lineage_of(Transaction& db, TestId test);
std::optional<TestId> successor_of(Transaction& db, TestId test);
std::map<TestId, TestId> successors_of(Transaction& db, const TestSet& tests);
std::map<TestId, TestId> all_successors(Transaction& db);
// The tests that were merged into each of these.
std::map<TestId, TestSet> predecessors_of(Transaction& db, const TestSet& tests);

// Both also move the tests that were merged into `merge.test`. The test that it is merged `into` has no successor.
void insert_merge(Transaction& db, const Merge& merge);
void delete_merge(Transaction& db, const Merge& merge);
std::optional<Merge> find_merge(Transaction& db, TestId test);

}  // namespace deflake::storage
