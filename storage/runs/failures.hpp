#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/flakes/past_failure.hpp"
#include "model/flakes/test_result.hpp"
#include "model/insights/history.hpp"
#include "model/runs/failure.hpp"
#include "model/runs/run.hpp"
#include "model/trunk/streak.hpp"
#include "model/verdicts/verdict.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

void insert_failure(Transaction& db, const Run& run, const Failure& failure);

// Saves what other runs have revealed about it: `standing`, `passed_in_suite` and `flakes`.
void save_flakiness(Transaction& db, const Failure& failure);

void save_judgement(Transaction& db, const JudgedFailure& judged);
std::vector<JudgedFailure> judged_failures(Transaction& db, RunId run);

// The failures of a test in one scope that are evidence, each with its run, from a run on. None has expired.
std::vector<std::pair<Failure, TestResult>> failures_in_scope(Transaction& db, const Scope& scope, TestId test,
                                                              RunId from = {});

std::optional<Failure> find_failure(Transaction& db, RunId run, TestId test, const std::string& variant);

// The failures of a test on a commit that are evidence and no flakes, each with its platform.
std::vector<std::pair<std::string, Failure>> unsettled_failures(Transaction& db, CommitId commit, TestId test);

// Marks the failures since the streak began that are like it, on any branch.
void mark_broken(Transaction& db, const TrunkStreak& streak);

std::optional<Onset> first_flake(Transaction& db, TestId test, const std::string& platform);

// The next two take in the tests that were merged into this one. These are those that are evidence, newest first.
std::vector<Occurrence> recent_failures(Transaction& db, TestId test, const HistoryQuery& query);

// The newest failures that began a flake of this test while trunk was not broken for it, newest first: on one
// platform, or on all for "".
std::vector<PastFailure> recent_flakes(Transaction& db, TestId test, const std::string& platform, TimePoint since);

}  // namespace deflake::storage
