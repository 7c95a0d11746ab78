#pragma once

#include <functional>

#include "model/causes/recipe.hpp"
#include "model/verdicts/commit_verdict.hpp"

namespace deflake::insights {

struct RunFacts {
  Run run;
  std::vector<ProofNote> proofs;
  std::optional<Recipe> recipe;
  bool knows_trunk = false;  // Its platform has run on trunk, before this commit if that is trunk's own.
};
using FactsOfRun = std::function<const RunFacts&(RunId)>;

// Whether a verdict that is not green is the change's doing, and what to do about each thing that blocks.
Advice advise(const CommitVerdict& verdict, const FactsOfRun& facts_of);
Advice advise(const RunAnswer& answer, const FactsOfRun& facts_of);

}  // namespace deflake::insights
