#pragma once

#include "model/flakes/flaky_test.hpp"
#include "model/flakes/test_result.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// The counts that any of `tests` has in `scope`.
std::map<TestId, CommitCounts> load_commit_counts(Transaction& db, const Scope& scope, const TestSet& tests);
std::set<TestId> tests_failed_on(Transaction& db, CommitId commit, const std::string& platform, const TestSet& among);
void save_commit_counts(Transaction& db, const Scope& scope, std::span<const CommitCounts> all_counts);
void delete_commit_counts(Transaction& db, const Scope& scope, const TestSet& tests);

// Those with the most flaky commits first, and one more than the query's limit. `disabled` is left unset.
std::vector<FlakyTest> flaky_tests(Transaction& db, const FlakyQuery& query, TimePoint since);

}  // namespace deflake::storage
