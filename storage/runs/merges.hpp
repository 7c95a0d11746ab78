#pragma once

#include "storage/database.hpp"

namespace deflake::storage {

// The test, and then those that were merged into it.
std::vector<TestId> lineage_of(Transaction& db, TestId test);
std::optional<TestId> successor_of(Transaction& db, TestId test);
std::map<TestId, TestId> all_successors(Transaction& db);

// Also passes on the tests that were merged into `test`.
void insert_merge(Transaction& db, TestId test, TestId successor);

}  // namespace deflake::storage
