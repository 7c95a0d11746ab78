#pragma once

#include "detectors/trunk/following.hpp"
#include "model/verdicts/verdict.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Gathers what is known now about some of a run's failures, and judges each. Changes nothing. Neither the run nor its
// `tests` need be stored. `streaks` are trunk's, with this run taken into account.
std::vector<Judgement> judge_failures(Transaction& db, const Run& run, std::span<const Failure> failures,
                                      const std::map<TestId, Test>& tests, const detectors::TrunkStreaks& streaks,
                                      const FormerNames& renames);

}  // namespace deflake::service
