#pragma once

#include "detectors/runs/results.hpp"
#include "model/quarantine/decision.hpp"
#include "service/service.hpp"

// Deciding again, inside the write transaction that has taken evidence back. `cause` is the decision that did.
namespace deflake::service {

// For a test that has lost flakes with these signatures.
void reconsider_test(Transaction& db, TestId test, const std::set<SignatureId>& lost, const Decision& cause);

// Takes what was a trusted run out of the track records, and retracts the releases that rested on it.
void take_back_run(Transaction& db, const Run& run, const detectors::Results& results, const Decision& cause);

}  // namespace deflake::service
