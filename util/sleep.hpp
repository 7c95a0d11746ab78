#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace deflake {

// Returns false when it is time to stop.
inline bool sleep_for(const std::stop_token& stop, std::chrono::steady_clock::duration span) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, span, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace deflake
