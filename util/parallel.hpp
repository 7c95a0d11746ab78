#pragma once

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace deflake {

// Calls `work` with each index below `count`, on a few cores where there are enough to be worth it.
template <class Work>
void for_each_in_parallel(std::size_t count, Work work) {
  constexpr std::size_t worth_a_thread = 500;
  static const std::size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
  const auto shares = std::clamp<std::size_t>(count / worth_a_thread, 1, cores);
  const auto do_share = [&](std::size_t share) {
    for (auto index = count * share / shares; index < count * (share + 1) / shares; ++index) work(index);
  };
  std::vector<std::future<void>> others;
  for (std::size_t share = 1; share < shares; ++share)
    others.push_back(std::async(std::launch::async, do_share, share));
  do_share(0);
  for (auto& other : others) other.get();
}

}  // namespace deflake
