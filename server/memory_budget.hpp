#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace deflake::server {

// The memory that all uploads being read may take together.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t total) : total_{total}, free_{total} {}

  // Waits for its share, and gives it back when destroyed. One that wants more than all there is runs alone.
  class Share {
   public:
    Share(MemoryBudget& budget, std::size_t bytes) : budget_{budget}, bytes_{std::min(bytes, budget.total_)} {
      // Holding the turn while waiting keeps a stream of small uploads from starving a large one.
      const std::scoped_lock turn{budget_.turn_};
      std::unique_lock lock{budget_.mutex_};
      budget_.freed_.wait(lock, [&] { return budget_.free_ >= bytes_; });
      budget_.free_ -= bytes_;
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      const std::scoped_lock lock{budget_.mutex_};
      budget_.free_ += bytes_;
      budget_.freed_.notify_all();
    }

   private:
    MemoryBudget& budget_;
    std::size_t bytes_;
  };

 private:
  std::size_t total_;
  std::size_t free_;
  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace deflake::server
