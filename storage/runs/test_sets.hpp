#pragma once

#include "storage/database.hpp"

namespace deflake::storage {

// The id of the set with these members, adding it if it is new, as used by the newest run; nullopt for the empty set.
std::optional<TestSetId> store_test_set(Transaction& db, const TestSet& tests);

std::shared_ptr<const TestSet> load_test_set(Transaction& db, TestSetId id);

}  // namespace deflake::storage
