#pragma once

#include "detectors/runs/results.hpp"
#include "service/flakes/legs.hpp"

namespace deflake::service {

struct FlakesFound {
  std::set<TestId> flaky;     // The run's tests that both pass and fail on its commit.
  std::set<TestId> doubtful;  // Those among them with a failure that only another job or leg contradicts.
  std::set<TestId> gained;    // Those with a flake that was not known before.

  std::vector<Failure> revised;                             // Of earlier runs, as they are now seen.
  std::set<RunId> recounted;                                // The runs whose harm changes with that.
  std::map<std::string, std::vector<CommitCounts>> counts;  // By variant.
};

// Compares a run that is yet to be stored with the others of its commit. Sets the flakiness of `results.failures`.
FlakesFound search_for_flakes(Transaction& db, const Run& run, detectors::Results& results);
void save_flakes(Transaction& db, const Run& run, const FlakesFound& found);

// The flakiness of those of a run's failures that are not reliable, and so were left out of that comparison.
void settle_privately(Transaction& db, const Run& run, std::span<Failure> failures);

}  // namespace deflake::service
