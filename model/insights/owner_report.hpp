#pragma once

#include "model/insights/harm.hpp"

namespace deflake {

// What has come of flakes, each counted once for its test.
struct Flow {
  std::int64_t brought_in = 0;  // Put on the list.
  std::int64_t stopped = 0;     // At the door.
  std::int64_t fixed = 0;       // Released by its passes.
};

struct FlowEvent {
  TestId test;
  TimePoint time;
};

struct OwnerSummary {
  std::string owner;       // "none" for the tests without one, and empty for all tests.
  std::int64_t tests = 0;  // That flaked in the period, are broken, or are listed or held.
  std::int64_t listed = 0;
  std::int64_t overdue = 0;
  std::int64_t flaky_failures = 0;
};

struct OwnerReport {
  OwnerSummary summary;
  Day first_day = 0;
  Harm harm;
  std::int64_t changes_blocked = 0;
  Day first_day_of_weeks = 0;
  std::vector<Flow> weeks;  // The last ends with the project's newest day.
};

}  // namespace deflake
