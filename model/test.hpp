#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/ids.hpp"
#include "model/text.hpp"

namespace deflake {

struct Test {
  TestId id = 0;
  std::string suite;
  std::string name;
  std::string file;
  std::string selector;
};

// As CODEOWNERS names them.
using Owners = std::set<std::string>;

// Globs, all three of which must match.
struct TestPattern {
  std::string suite = "*";
  std::string name = "*";
  std::string file = "*";

  bool matches(std::string_view its_suite, std::string_view its_name, std::string_view its_file) const {
    return matches_glob(suite, its_suite) && matches_glob(name, its_name) && matches_glob(file, its_file);
  }
  bool matches(const Test& test) const { return matches(test.suite, test.name, test.file); }
  friend bool operator==(const TestPattern&, const TestPattern&) = default;
};

// Ascending and distinct.
using TestSet = std::vector<TestId>;

inline bool has_test(const TestSet& tests, TestId test) { return std::binary_search(tests.begin(), tests.end(), test); }

// Costs in proportion to `few`.
inline TestSet intersect(const TestSet& few, const TestSet& many) {
  TestSet both;
  for (const auto test : few) {
    if (has_test(many, test)) both.push_back(test);
  }
  return both;
}

// The results of a run that share a variant, isolation and standing as evidence. Most runs have one part.
struct RunPart {
  std::string variant;
  bool isolated = false;
  bool evidence = true;
  TestSet ran;
  TestSet skipped;                         // And never run in this part.
  std::map<TestId, std::int64_t> repeats;  // How often a test ran, where that was more than once.
  std::vector<std::int32_t> durations_ms;  // For each test of `ran` in turn, one per execution.
};

inline std::int64_t executions_of(const std::map<TestId, std::int64_t>& repeats, TestId test) {
  const auto found = repeats.find(test);
  return found == repeats.end() ? 1 : found->second;
}

}  // namespace deflake
