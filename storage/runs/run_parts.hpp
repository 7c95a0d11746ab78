#pragma once

#include "model/flakes/test_result.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

void insert_run_parts(Transaction& db, const Run& run, std::span<const RunPart> parts);
// Without their durations.
std::vector<RunPart> load_run_parts(Transaction& db, RunId run);

// Those of `tests` that a reliable run has executed in `scope`.
TestSet tests_run_in(Transaction& db, const Scope& scope, const TestSet& tests, bool isolated_too = true);

// For each of `tests`, the runs that executed it in `scope` and are reliable, in no order.
// Failures are not looked up: every execution is given as a pass. It takes the `newest` so many of each set of tests.
std::map<TestId, std::vector<TestResult>> find_executions(Transaction& db, const Scope& scope, const TestSet& tests,
                                                          std::int64_t newest = INT64_MAX);

}  // namespace deflake::storage
