#pragma once

#include "model/flakes/past_failure.hpp"
#include "model/insights/harm.hpp"
#include "model/verdicts/verdict.hpp"

namespace deflake::insights {

// Of a trusted run that has been judged. The failures of its incidents are no test's own.
RunTotals totals_of(const RunAnswer& answer);
// What to add to the totals of a run whose failures are now seen otherwise.
RunTotals change_between(const RunTotals& before, const RunTotals& after);

// What those totals count for a run that flakes made red, or made CI run again.
Harm harm_of_losing(const Run& run);
// A sieve, before the totals of its run are worked out.
bool may_have_lost_its_job(const PastFailure& past);

}  // namespace deflake::insights
