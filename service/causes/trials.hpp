#pragma once

#include "detectors/runs/results.hpp"
#include "model/causes/diagnosis.hpp"
#include "model/trackers/issue.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Adds a job's passes to its commit's, and answers with them all. On trunk, a proof releases the test at once.
Result<FixTrial> add_trial(const Service& service, const Call& call, TestId test, TrialRequest request);

// A trusted run releases the tests whose proved fixes it brings to trunk. It ends a proof by failing at its commit, or
// by being a later push of its pull request.
void follow_proofs(Transaction& db, const Run& run, const detectors::Results& results);

// A merge has closed the issue of these entries, and so claims to fix them. Releases what is proved.
MergeClaim weigh_claim_of_merge(Transaction& db, const Call& call, std::span<const Listing> entries);

}  // namespace deflake::service
