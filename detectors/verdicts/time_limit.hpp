#pragma once

#include <algorithm>

// How long a rerun may take before it counts as hung. In seconds.
namespace deflake::detectors {

// `tests` is the time of those that it runs, and `overhead` what the command takes besides.
constexpr double time_limit_of_some(double tests, double overhead) {
  return std::max(30.0, 10 * tests + 3 * std::max(overhead, 0.0));
}

constexpr double time_limit_of_all(double command) { return std::max(30.0, 4 * command); }

constexpr int most_hung_reruns = 2;

}  // namespace deflake::detectors
