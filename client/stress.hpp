#pragma once

#include <cmath>

#include "client/test_command.hpp"
#include "detectors/statistics.hpp"
#include "detectors/verdicts/retries.hpp"

// `deflake stress`: how often each test fails when a command is repeated.
namespace deflake::client {

struct FailureRate {
  Counts counts;
  std::string message;  // Of its first failure.

  double rate() const { return static_cast<double>(counts.failed) / static_cast<double>(counts.total()); }
  // The ends of its 95% interval.
  double low() const { return counts.failed == 0 ? 0 : detectors::rate_quantile(counts.failed, counts.total(), 0.025); }
  double high() const {
    return counts.passed == 0 ? 1 : detectors::rate_quantile(counts.failed, counts.total(), 0.975);
  }
  // So many that even the lowest rate in the interval would pass them all only one time in twenty.
  std::int64_t clean_runs() const {
    return std::llround(std::max(1.0, std::ceil(std::log(0.05) / std::log1p(-low()))));
  }
};

struct StressOptions {
  Test only;  // Without a name, all that the command runs.
  std::int64_t count = 100;
  std::int64_t jobs = 1;
  Parameters run;  // How to read its reports.
};

struct StressResult {
  std::map<detectors::TestName, FailureRate> tests;  // The command is one too, if it broke or has no reports.
  std::int64_t runs = 0;
  std::int64_t failed_runs = 0;
  std::string first_failed_output;
};

Result<StressResult> run_stress(const TestCommand& command, const StressOptions& options);

}  // namespace deflake::client
