#pragma once

#include "model/flakes/past_failure.hpp"
#include "model/insights/harm.hpp"
#include "model/verdicts/verdict.hpp"

namespace deflake::insights {

// Of a trusted run that has been judged. The failures of its incidents are no test's own.
RunTotals totals_of(const RunAnswer& answer);
// What to add to the totals of a run whose failures are now seen otherwise.
RunTotals change_between(const RunTotals& before, const RunTotals& after);

// What the failures of several tests did together: a build that more than one of them failed counts once.
Harm joint_harm(std::span<const PastFailure> failures);

}  // namespace deflake::insights
