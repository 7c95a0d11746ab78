#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/files.hpp"
#include "model/runs/report.hpp"
#include "model/runs/test.hpp"

namespace deflake::cli {

using TestName = std::pair<std::string, std::string>;  // Its suite and its name.
inline TestName name_of_test(const Execution& test) { return {std::string{test.suite}, std::string{test.name}}; }

std::set<TestName> names_of_tests(const std::vector<Test>& tests);

// The tests that failed and, in that variant, never passed.
std::vector<Test> unsettled_tests(const Report& report);

// What the client adds to a runner's own reports, as a native report: further attempts, and problems that it saw.
class Evidence {
 public:
  // Takes what ran, of `tests` if they are given. Returns how many executions that was.
  std::size_t add(const Report& report, bool isolated, const std::set<TestName>* tests = nullptr);
  void add_problem(const std::string& problem);

  bool has_problems() const { return !problems_.empty(); }
  bool empty() const { return results_.empty() && problems_.empty(); }
  File file() const;

 private:
  std::vector<std::string> results_;  // As JSON.
  std::vector<std::string> problems_;
};

}  // namespace deflake::cli
