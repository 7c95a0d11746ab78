#pragma once

#include "model/insights/history.hpp"
#include "model/trunk/streak.hpp"
#include "model/verdicts/verdict.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Packing is apart, so that it can be done before the write.
std::string pack_particulars(const Failure& failure);
void insert_failures(Transaction& db, const Run& run, std::span<const JudgedFailure> failures,
                     std::span<const std::string> particulars);

// Saves what other runs have revealed about them: `flakiness`, `passed_in_suite` and `flakes`.
void save_flakiness(Transaction& db, std::span<const Failure> failures);
// Marks the failures since the streak began that are like it, on any branch that is bound for trunk.
void mark_broken(Transaction& db, const TrunkStreak& streak, bool broken = true);

std::vector<JudgedFailure> judged_failures(Transaction& db, RunId run);  // Without their particulars.
// An outline has enough to count a failure by, and no name or text. Filling it in replaces it as it is stored.
std::vector<JudgedFailure> outlines_of_failures(Transaction& db, const Run& run);
void fill_in_failures(Transaction& db, std::span<JudgedFailure* const> outlines);

TestSet tests_failed_in(Transaction& db, RunId run);  // Outside its incidents.
std::optional<Onset> first_flake(Transaction& db, TestId test, const std::string& platform);

// The reliable ones of the other shards of its job, in the same pipeline.
std::vector<Failure> failures_of_other_shards(Transaction& db, const Run& run);
// Of a failure on the run's commit and platform, which is then no flake.
void move_to_incident(Transaction& db, const Run& run, const Failure& failure, IncidentId incident);

// All that follow give reliable failures only. "" is every platform.

// With their particulars, and in the order of their runs, from a run on. None has expired.
std::map<TestId, std::vector<PastFailure>> failures_in_scope(Transaction& db, const Scope& scope, const TestSet& tests,
                                                             RunId from = {});
// Those on a commit that are no flakes.
std::vector<PastFailure> unsettled_failures(Transaction& db, CommitId commit, TestId test);
std::vector<PastFailure> failures_since(Transaction& db, TestId test, const std::string& platform, TimePoint since);

// The newest few on trunk before a run, with their particulars.
std::vector<PastFailure> failures_of_streak(Transaction& db, const TrunkStreak& streak, RunId before);

// These two give the newest first, and take in the tests that were merged into this one.
std::vector<PastFailure> recent_failures(Transaction& db, TestId test, const HistoryQuery& query);
// Those that began a flake while trunk was not broken for the test, on one mainline or with nullopt on all. They have
// their particulars.
std::vector<PastFailure> recent_flakes(Transaction& db, TestId test, const std::string& platform, TimePoint since,
                                       const std::optional<std::string>& mainline = "");

}  // namespace deflake::storage
