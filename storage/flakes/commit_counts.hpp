#pragma once

#include "model/flakes/flaky_test.hpp"
#include "model/flakes/test_result.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// The counts that any of `tests` has in `scope`.
std::map<TestId, CommitCounts> load_commit_counts(Transaction& db, const Scope& scope, const TestSet& tests);
void save_commit_counts(Transaction& db, const Scope& scope, const CommitCounts& counts);

// Those with the most flaky commits first, and one more than the query's limit. `disabled` is left unset.
std::vector<FlakyTest> flaky_tests(Transaction& db, const FlakyQuery& query, TimePoint since);

}  // namespace deflake::storage
