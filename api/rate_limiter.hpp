#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "util/time.hpp"

namespace deflake::api {

// Lets each key have so many requests a minute, and a minute's worth at once.
class RateLimiter {
 public:
  explicit RateLimiter(std::int64_t per_minute)
      : gap_{std::chrono::microseconds{std::chrono::minutes{1}} / per_minute} {}

  // Counts a request, or says how long to wait.
  std::optional<std::chrono::seconds> admit(std::int64_t key, TimePoint now) {
    const std::scoped_lock lock{mutex_};
    auto& paid_until = paid_until_[key];
    const auto next = std::max<Time>(paid_until, now) + gap_;
    const auto wait = next - (now + std::chrono::minutes{1});
    if (wait.count() > 0) return std::chrono::ceil<std::chrono::seconds>(wait);
    paid_until = next;
    return std::nullopt;
  }

 private:
  using Time = std::chrono::sys_time<std::chrono::microseconds>;

  std::chrono::microseconds gap_;
  std::mutex mutex_;
  std::map<std::int64_t, Time> paid_until_;
};

}  // namespace deflake::api
