#pragma once

#include <utility>

#include "model/insights/comparison.hpp"
#include "model/runs/by_test.hpp"
#include "model/runs/test_set.hpp"
#include "model/verdicts/verdict.hpp"

namespace deflake::insights {

// The name that totals give a test file: "test/test_jit.py" and the class "test.test_jit.TestJit" are both "test_jit".
std::string test_file_of(std::string_view file, std::string_view suite);

// All that one run has of its tests.
struct ComparedRun {
  std::string job;
  std::vector<RunPart> parts;
  std::vector<Failure> failures;  // In the order of their tests and variants.
};

// Sets runs side by side. Add all of each side's results, and then each of their tests once.
class Comparer {
 public:
  explicit Comparer(std::size_t sides) : fates_(sides), failures_(sides), of_one_test_(sides) {}

  // A failure is flaky only where these runs themselves have a pass of it, in the same job and variant.
  void add(std::size_t side, std::span<const ComparedRun> runs);
  void add(std::size_t side, const FileTotals& totals);

  // The range of the ids that were added.
  std::pair<TestId, TestId> tests() const { return {first_, last_}; }
  void count(const Test& test);

  // The failure that stands for a test's on a side.
  const Failure& failure_of(const ComparedTest& test) const { return failures_[test.side].at(test.test.id); }

  Comparison finish(std::vector<Side> sides, std::optional<std::int64_t> budget);

 private:
  void raise(std::size_t side, TestId test, Fate fate);
  ComparedFile& row_for(const std::string& file, const std::string& suite);

  std::vector<ByTest<Fate>> fates_;  // By side.
  std::vector<std::map<TestId, Failure>> failures_;
  std::vector<Fate> of_one_test_;
  TestId first_ = TestId::highest();
  TestId last_;
  std::map<std::string, ComparedFile> files_;
  std::pair<std::string, std::string> last_file_and_suite_;  // Neighbouring ids mostly share their file and suite.
  ComparedFile* last_row_ = nullptr;
};

}  // namespace deflake::insights
