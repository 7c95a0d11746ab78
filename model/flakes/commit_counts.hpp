#pragma once

#include "model/ids.hpp"
#include "util/time.hpp"

namespace deflake {

// A test's executions in one scope, kept from its first failure there.
struct CommitCounts {
  TestId test;
  std::int64_t passes = 0;
  std::int64_t failures = 0;
  std::int64_t incident_failures = 0;  // Among `failures`.
  TimePoint last_failure;
  bool settled = false;  // Every failure is known to be a flake.
};

}  // namespace deflake
