#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/time.hpp"

namespace deflake {

struct ProjectSummary {
  std::string name;
  std::int64_t runs = 0;
  std::optional<TimePoint> last_run;  // Project time.
  std::int64_t disabled = 0;
  std::int64_t held = 0;
};

}  // namespace deflake
