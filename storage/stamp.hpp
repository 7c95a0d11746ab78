#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace deflake::storage {

constexpr std::int64_t stamps_a_millisecond = 1000;

// A number above `last` that goes by the clock, in microseconds. A counter would come again after a restore.
inline std::int64_t stamp_after(std::int64_t last) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::max<std::int64_t>(last + 1, std::chrono::duration_cast<std::chrono::microseconds>(now).count());
}

}  // namespace deflake::storage
