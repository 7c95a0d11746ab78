#pragma once

#include <map>
#include <span>
#include <vector>

#include "model/runs/failure.hpp"

namespace deflake {

// Ascending and distinct.
using TestSet = std::vector<TestId>;

inline bool has_test(const TestSet& tests, TestId test) { return std::binary_search(tests.begin(), tests.end(), test); }

// Any tests, as a set.
inline TestSet as_set(std::vector<TestId> tests) {
  std::ranges::sort(tests);
  tests.erase(std::unique(tests.begin(), tests.end()), tests.end());
  return tests;
}

// `failures` are in the order of their tests.
inline TestSet tests_that_failed(std::span<const Failure> failures) {
  TestSet tests;
  for (const auto& failure : failures) {
    if (tests.empty() || tests.back() != failure.test) tests.push_back(failure.test);
  }
  return tests;
}

// Costs in proportion to the smaller.
inline TestSet intersect(const TestSet& few, const TestSet& many) {
  if (few.size() > many.size()) return intersect(many, few);
  TestSet both;
  for (const auto test : few) {
    if (has_test(many, test)) both.push_back(test);
  }
  return both;
}

// The results of a run that share a variant, isolation and reliability. Most runs have one part.
struct RunPart {
  std::string variant;
  bool isolated = false;
  bool reliable = true;
  TestSet ran;
  TestSet skipped;                         // And never run in this part.
  std::map<TestId, std::int64_t> repeats;  // How often a test ran, where that was more than once.
  std::vector<std::int32_t> durations_ms;  // For each test of `ran` in turn, one per execution.
};

inline std::int64_t executions_of(const std::map<TestId, std::int64_t>& repeats, TestId test) {
  const auto found = repeats.find(test);
  return found == repeats.end() ? 1 : found->second;
}

// The test's executions in this part, as the attempts of one that did not fail. None where the part is not reliable.
inline Attempts passes_of(const RunPart& part, TestId test) {
  const auto count = part.reliable && has_test(part.ran, test) ? executions_of(part.repeats, test) : 0;
  return Attempts(count, part.isolated ? 'p' : 'P');  // NOLINT(modernize-return-braced-init-list): braces mean letters.
}

}  // namespace deflake
