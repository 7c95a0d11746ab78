#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

namespace deflake::server {

// The memory that uploads may take while they are read. What one needs is known only as it is unpacked, so shares
// grow. The oldest share never waits and is not counted, which rules out deadlock and starvation, and bounds the
// whole by the budget plus one upload. Nor does a small share wait, so that large uploads hold up no small one.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t total) : total_{total} {}

  class Share {
   public:
    explicit Share(MemoryBudget& budget) : budget_{budget} {
      const std::scoped_lock lock{budget_.mutex_};
      bytes_ = budget_.shares_.insert(budget_.shares_.end(), 0);
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      const std::scoped_lock lock{budget_.mutex_};
      budget_.used_ -= *bytes_;
      budget_.shares_.erase(bytes_);
      budget_.freed_.notify_all();
    }

    // Waits until there is room.
    void grow(std::size_t bytes) {
      std::unique_lock lock{budget_.mutex_};
      auto& shares = budget_.shares_;
      budget_.freed_.wait(lock, [&] {
        return *bytes_ + bytes <= budget_.total_ / 256 || bytes_ == shares.begin() ||
               budget_.used_ - shares.front() + bytes <= budget_.total_;
      });
      budget_.used_ += bytes;
      *bytes_ += bytes;
    }

    std::size_t size() const { return *bytes_; }

   private:
    MemoryBudget& budget_;
    std::list<std::size_t>::iterator bytes_;
  };

 private:
  std::size_t total_;
  std::size_t used_ = 0;
  std::list<std::size_t> shares_;  // The oldest first.
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace deflake::server
