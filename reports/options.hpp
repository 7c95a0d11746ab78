#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "model/limits.hpp"

namespace deflake::reports {

struct ReadOptions {
  Limits limits;
  std::string content_type;            // Only a multipart boundary is taken from it.
  std::optional<std::int64_t> repeat;  // The N of pytest-repeat's --count N, where the uploader declared it.
  // Is told of memory before it is taken, and may wait for it.
  std::function<void(std::size_t)> reserve = [](std::size_t /*bytes*/) {};
};

}  // namespace deflake::reports
