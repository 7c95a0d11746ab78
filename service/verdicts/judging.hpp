#pragma once

#include "model/verdicts/verdict.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Gathers what is known now about each of a run's failures, and judges it. Changes nothing.
std::vector<JudgedFailure> judge_failures(Transaction& db, const Run& run, std::vector<Failure> failures);

}  // namespace deflake::service
