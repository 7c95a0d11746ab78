#pragma once

#include <fmt/core.h>

#include "util/text.hpp"

// The legs of a matrix are jobs of their own, each named as in "unit [postgres]".
namespace deflake {

inline std::string with_leg(std::string_view job, std::string_view leg) {
  return fmt::format("{} [{}]", shorten(job, 290), shorten(replace_all(leg, "[", "("), 200));
}

inline std::string_view without_leg(std::string_view job) {
  return job.ends_with(']') ? job.substr(0, job.rfind(" [")) : job;
}

// Shards may have their number in their job's name: "test (2)".
inline std::string without_shard(const std::string& job, std::int64_t shard, std::int64_t shards) {
  const auto number = std::to_string(shard);
  for (auto at = job.find(number); shards > 0 && at != job.npos; at = job.find(number, at + 1)) {
    const auto after = job.substr(at + number.size());
    const bool alone =
        at > 0 && contains(" (,-_/", job.substr(at - 1, 1)) && (after.empty() || contains(" ),/", after.substr(0, 1)));
    if (alone) return job.substr(0, at) + "*" + after;
  }
  return job;
}

}  // namespace deflake
