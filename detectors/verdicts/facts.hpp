#pragma once

#include "detectors/verdicts/verdict.hpp"
#include "model/flakes/past_failure.hpp"
#include "model/flakes/test_result.hpp"
#include "model/trunk/streak.hpp"

namespace deflake::detectors {

// From what is stored about a test to the facts by which its failure is judged.

// Most failures are plain flakes, on which the test's past has no bearing.
bool is_plain_flake(const Run& run, const Failure& failure, bool new_to_trunk);

// The failed attempts that end a test's `results` in a scope, of one job. 0 if it has passed since this `run`.
std::int64_t failures_since_pass(std::vector<TestResult> results, const Run& run);

// A branch and its pull request may be known to be one only by their commit. Gives such flakes the run's change.
void claim_own_flakes(std::span<PastFailure> flakes, const Run& run);

// The test's own entry and the patterns that match it, as far as they cover the platform.
std::vector<Listing> listings_for(const Test& test, const Listing& own, std::span<const Listing> patterns,
                                  const std::string& platform);

// Whether one of these is a person's or an import's, and goes by how the test flakes.
bool goes_by_flakes(std::span<const Listing> listings, const std::string& platform);

// Fills in where else the test fails this way, and how likely a flake is to do that. `others` are its failures on the
// commit that are no flakes, `records` its track records, and `streak` its unbroken failures on trunk.
// `failed_pushes` is how many pushes of the change in a row, just before this one, failed this way.
void add_other_failures(FailureFacts& facts, std::span<const PastFailure> others, std::span<const TrackRecord> records,
                        const std::optional<TrunkStreak>& streak, const Settings& settings,
                        std::int64_t failed_pushes = 0);

// Of the test's failures at a change's base, which are not empty, the one that shows trunk to be broken there.
std::optional<TrunkFailure> failure_at_base(std::span<const PastFailure> failures);

// The commit to name as trunk's failing one, unless this run is itself where the streak began.
std::optional<CommitId> commit_to_blame(const TrunkStreak& streak, const Run& run);

// Whether another run with the same incident shows that the machines are at fault.
bool shares_incident(const Run& run, const Run& other);

}  // namespace deflake::detectors
