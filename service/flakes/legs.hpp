#pragma once

#include "model/flakes/job_history.hpp"
#include "model/flakes/past_failure.hpp"
#include "service/flakes/scopes.hpp"

namespace deflake::service {

// Keeps the legs of a matrix from lending each other evidence. It loads each job's history at most once.
class Legs {
 public:
  // `run` need not be stored.
  Legs(Transaction& db, const Run& run) : db_{db}, run_{run} {}

  // Sets `has_legs` among one test's results in a scope, where that can matter.
  void mark(std::span<TestResult> results, TestId test, const std::string& variant);

  // The test's failures on a commit of trunk that the run's own configuration had too.
  std::vector<PastFailure> failures_shared_with(Scopes& scopes, CommitId commit, const Failure& failure);

 private:
  const JobHistory& history_of(RunId run);

  Transaction& db_;
  const Run& run_;
  std::map<RunId, JobHistory> histories_;
};

}  // namespace deflake::service
