#pragma once

#include <cstdint>
#include <string>

namespace deflake {

enum class Outcome : std::uint8_t { passed, failed, skipped };

// Executions, not tests.
struct Counts {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t skipped = 0;

  std::int64_t total() const { return passed + failed + skipped; }
  void add(Outcome outcome, std::int64_t times = 1) {
    (outcome == Outcome::passed ? passed : outcome == Outcome::failed ? failed : skipped) += times;
  }
  Counts& operator+=(const Counts& other) {
    passed += other.passed;
    failed += other.failed;
    skipped += other.skipped;
    return *this;
  }
  friend bool operator==(const Counts&, const Counts&) = default;
};

// What a build tool printed for a whole test file. It serves to compare machines, and says nothing about any test.
struct FileTotals {
  std::string file;
  Counts counts;
  std::int64_t errors = 0;  // Among the failed.
};

}  // namespace deflake
