#pragma once

#include <utility>

#include "model/insights/comparison.hpp"
#include "model/runs/by_test.hpp"
#include "model/runs/counts.hpp"
#include "model/runs/test_set.hpp"

namespace deflake::insights {

// The name that totals give a test file: "test/test_jit.py" and the class "test.test_jit.TestJit" are both "test_jit".
std::string test_file_of(std::string_view file, std::string_view suite);

// Sets runs side by side. Add all of each side's results, and then each of their tests once.
class Comparer {
 public:
  explicit Comparer(std::size_t sides) : fates_(sides), of_one_test_(sides) {}

  void add(std::size_t side, const RunPart& part);
  void add(std::size_t side, const Failure& failure);
  void add(std::size_t side, const FileTotals& totals);

  // The range of the ids that were added.
  std::pair<TestId, TestId> tests() const { return {first_, last_}; }
  void count(const Test& test);

  Comparison finish(std::vector<Side> sides, std::optional<std::int64_t> budget);

 private:
  void raise(std::size_t side, TestId test, Fate fate);
  ComparedFile& row_for(const std::string& file, const std::string& suite);

  std::vector<ByTest<Fate>> fates_;  // By side.
  std::vector<Fate> of_one_test_;
  TestId first_ = TestId::highest();
  TestId last_;
  std::map<std::string, ComparedFile> files_;
  std::pair<std::string, std::string> last_file_and_suite_;  // Neighbouring ids mostly share their file and suite.
  ComparedFile* last_row_ = nullptr;
};

}  // namespace deflake::insights
