#pragma once

#include <map>
#include <vector>

#include "model/failure.hpp"
#include "model/test.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// The tallies that any of `tests` has in `scope`.
std::map<TestId, Tally> load_tallies(Transaction& db, const Scope& scope, const TestSet& tests);
void save_tally(Transaction& db, const Scope& scope, const Tally& tally);

// Those with the most flaky commits first, and one more than the query's limit. `disabled` is left unset.
std::vector<FlakyTest> flaky_tests(Transaction& db, const FlakyQuery& query, TimePoint since);

}  // namespace deflake::storage
