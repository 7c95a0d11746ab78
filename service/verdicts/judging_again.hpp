#pragma once

#include "model/verdicts/verdict.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Takes a stored run's failures in outline, and judges with what is known now each that may have another cause by now.
// Those become whole. `all` is for a run whose job has become unstable, or is so no longer.
void judge_again(Transaction& db, const Run& run, std::vector<JudgedFailure>& failures, bool all);

}  // namespace deflake::service
