#pragma once

#include <vector>

#include "model/ids.hpp"
#include "model/runs/counts.hpp"
#include "util/time.hpp"

namespace deflake {

// Counted from 1970, in UTC.
using Day = std::int64_t;
inline Day day_of(TimePoint time) { return std::chrono::floor<std::chrono::days>(time).time_since_epoch().count(); }
inline TimePoint start_of(Day day) { return TimePoint{std::chrono::days{day}}; }

// What flakes cost. docs/pages.md defines each figure.
struct Harm {
  std::int64_t flaky_failures = 0;
  std::int64_t builds_failed = 0;
  std::int64_t lost_ms = 0;
  std::int64_t jobs_rerun = 0;  // Green by an excuse, and run again all the same.

  bool lost_a_job() const { return builds_failed + jobs_rerun > 0; }
  Harm operator*(std::int64_t n) const { return {flaky_failures * n, builds_failed * n, lost_ms * n, jobs_rerun * n}; }
  friend bool operator==(const Harm&, const Harm&) = default;

  Harm& operator+=(const Harm& other) {
    flaky_failures += other.flaky_failures;
    builds_failed += other.builds_failed;
    lost_ms += other.lost_ms;
    jobs_rerun += other.jobs_rerun;
    return *this;
  }
};

struct Activity {
  std::int64_t runs = 0;
  std::int64_t failed_runs = 0;
  std::int64_t builds_saved = 0;
  Counts results;
  Harm harm;

  Activity& operator+=(const Activity& other) {
    runs += other.runs;
    failed_runs += other.failed_runs;
    builds_saved += other.builds_saved;
    results += other.results;
    harm += other.harm;
    return *this;
  }
};

struct PlatformDay {
  Day day = 0;
  std::string platform;
  Activity activity;
};

struct TestDay {
  Day day = 0;
  TestId test;
  std::string platform;
  Harm harm;
  TimePoint last_failure;
  std::int64_t failures = 0;  // Flaky or not.
};

// What one run adds to the daily totals.
struct RunTotals {
  PlatformDay platform;
  std::vector<TestDay> tests;
};

}  // namespace deflake
