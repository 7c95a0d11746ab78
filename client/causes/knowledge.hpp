#pragma once

#include "client/connection.hpp"
#include "detectors/causes/diagnosing.hpp"

// What the server knows of a test's failures, and what it is told of them.
namespace deflake::client {

Result<RunRecipe> fetch_recipe(Connection& connection, RunId run);

struct Knowledge {
  std::optional<Diagnosis> diagnosis;  // The newest on the platform.
  std::vector<FixTrial> trials;
  std::set<SignatureId> signatures;  // Of its flakes.
  std::vector<RunId> failed_runs;    // A few, the newest first, and the platform's before others'.
  std::vector<TimePoint> failed_at;
  std::string first_bad;  // The commit of its first flake, or of its breakage.
  std::string last_good;  // Known only of a breakage.
  double rate = 0;        // On its worst platform.
};
Result<Knowledge> fetch_knowledge(Connection& connection, TestId test, const std::string& platform);

// With the order and the seeds of the runs that failed.
detectors::Clues fetch_clues(Connection& connection, const Test& test, const Knowledge& knowledge);

// Both answer with what is stored. The `secrets` are taken out first.
Result<Diagnosis> upload_diagnosis(Connection& connection, TestId test, Diagnosis diagnosis, const Words& secrets);
Result<FixTrial> upload_trial(Connection& connection, const FixTrial& trial, const std::string& branch);

}  // namespace deflake::client
