#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>

namespace deflake::storage {

// A lock that projects share by time. It goes to the waiting project that has held it least, so that a short write
// waits for one long write at most, however many of those are in line. Within a project it goes in order.
class Turns {
 public:
  using Span = std::chrono::steady_clock::duration;

  // A writer that `joins` can share the commit of the one before. One that `returns` has kept its project.
  void take(const std::string& project, bool joins, bool returns = false);

  // Ends a turn that has lasted so long. `finish` still runs within it, and is told whether the next writer joins.
  // With `keeps_project`, no other writer of that project gets a turn before this one returns.
  void pass(const std::string& project, Span held, bool keeps_project, const std::function<void(bool)>& finish);

  std::size_t waiting() const;

 private:
  struct Account {
    Span used{};
    std::size_t writers = 0;
    bool kept = false;
  };

  struct Waiter {
    Account& account;
    bool joins;
    bool returns;
    bool chosen = false;
    std::condition_variable woken;
  };

  Waiter* choose();
  void hand_to(Waiter* next);

  mutable std::mutex mutex_;
  bool taken_ = false;
  std::list<Waiter*> waiters_;
  std::map<std::string, Account> accounts_;
  Span level_{};  // What the last chosen project had used. One that was idle starts from there.
};

}  // namespace deflake::storage
