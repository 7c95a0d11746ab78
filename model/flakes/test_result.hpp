#pragma once

#include "model/runs/failure.hpp"
#include "util/time.hpp"

namespace deflake {

// Where outcomes are compared.
struct Scope {
  CommitId commit;
  std::string platform;
  std::string variant;
};

// What one run saw of one test.
struct TestResult {
  RunId run;
  TimePoint time;
  std::optional<std::int64_t> attempt;
  std::string job;
  std::string ci_run;
  Attempts attempts;
  bool machines_fault = false;  // Its failures belong to a mass failure, or match an infrastructure pattern.
};

}  // namespace deflake
