#pragma once

#include <array>
#include <map>

#include "model/ids.hpp"

namespace deflake {

// A small value for each test. Ids are dense, but for the leap after a restore.
template <class T>
class ByTest {
 public:
  T& operator[](TestId test) { return blocks_[test.value / block_size][test.value % block_size]; }

  T at(TestId test) const {
    const auto block = blocks_.find(test.value / block_size);
    return block == blocks_.end() ? T{} : block->second[test.value % block_size];
  }

 private:
  static constexpr std::int64_t block_size = 16'384;

  std::map<std::int64_t, std::array<T, block_size>> blocks_;
};

}  // namespace deflake
