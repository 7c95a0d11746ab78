#pragma once

#include <functional>

#include "client/files.hpp"
#include "runners/runner.hpp"
#include "util/system/process.hpp"

// Deadlines for other programs, and questions to them.
namespace deflake::client {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline std::function<bool()> is_past(Clock::time_point deadline) {
  return [deadline] { return Clock::now() > deadline; };
}

inline Clock::time_point after(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds{seconds});
}
inline double seconds_until(Clock::time_point time) { return Seconds{time - Clock::now()}.count(); }

// The trimmed standard output of a program that succeeded. Its standard error is dropped, or with `both` included.
std::optional<std::string> output_of(const Words& words, bool both = false);

}  // namespace deflake::client
