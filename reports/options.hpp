#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/limits.hpp"

namespace deflake::reports {

struct ReadOptions {
  Limits limits;
  std::string content_type;
  std::optional<std::int64_t> repeat;  // The N of pytest-repeat's --count N, where the uploader declared it.
};

}  // namespace deflake::reports
