#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/failure.hpp"
#include "model/verdict.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

void insert_failure(Transaction& db, const Run& run, const Failure& failure);

// Saves what other runs have revealed about it: `standing`, `passed_in_suite` and `flakes`.
void save_standing(Transaction& db, const Failure& failure);

void save_judgement(Transaction& db, const JudgedFailure& judged);
std::vector<JudgedFailure> judged_failures(Transaction& db, RunId run);

// The failures of a test in one scope that are evidence, each with its run.
std::vector<std::pair<Failure, Sighting>> failures_in_scope(Transaction& db, const Scope& scope, TestId test);

// The newest failures that began a flake of this test, newest first: on one platform, or on all for "".
std::vector<PastFailure> recent_flakes(Transaction& db, TestId test, const std::string& platform, TimePoint since);

}  // namespace deflake::storage
