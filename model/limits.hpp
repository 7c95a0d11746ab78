#pragma once

#include <cstddef>

namespace deflake {

// What one upload may hold. docs/operating.md states these.
struct Limits {
  std::size_t upload_bytes = std::size_t{256} << 20;  // After decompression.
  std::size_t results = 2'000'000;
  std::size_t failed = 200'000;  // Among the results. Each is judged and answered.
  std::size_t nesting = 100;
  std::size_t name_bytes = 16'384;
  std::size_t message_bytes = 32'768;  // A longer message or trace keeps its head and tail.
  std::size_t files = 20'000;
};

}  // namespace deflake
