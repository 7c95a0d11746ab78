#pragma once

#include "model/insights/overview.hpp"
#include "model/insights/ranking.hpp"

namespace deflake::insights {

struct FamilyName {
  std::string stem;
  std::vector<std::string> values;  // None where the name has no parameters.
};

// Reads "test_a[1-x]", "Add(1, 2)", "TestA/case" and PyTorch's "test_a_cuda_float16".
FamilyName family_of(std::string_view name);

// Puts the worst first.
void rank(std::vector<Ranked>& items, RankOrder order);

// Folds the parameter sets of one test into a family, whose harm is their sum.
std::vector<Ranked> fold_families(std::vector<Ranked> tests);

// Says which parameter values fail. `relatives` are the known tests whose names begin like the family's.
void describe_family(Ranked& family, std::span<const Test> relatives);

// Whether flaky failures per run have changed by more than chance explains. Nullopt unless both periods had runs.
std::optional<Trend> trend_of(const Activity& now, const Activity& before);

}  // namespace deflake::insights
