#pragma once

#include <mutex>

#include "storage/connection.hpp"

namespace deflake::storage {

// Keeps a failover from losing what was acknowledged, where PostgreSQL has a standby that it does not wait for itself.
// Any thread may call it, with a connection in no transaction. Both calls throw StorageError, which names the remedy.
class StandbyWatch {
 public:
  // Before a write, which is refused while it could not be acknowledged.
  void check(Connection& db);
  // After a commit. Returns when a standby has it.
  void await(Connection& db);

 private:
  using Clock = std::chrono::steady_clock;

  bool must_wait(Connection& db);

  std::mutex mutex_;
  Clock::time_point next_look_;
  std::int64_t generation_ = -1;  // Of the caches, as a failover begins another.
  bool has_standby_ = false;      // One that has gone silent may still be promoted.
  bool is_synchronous_ = false;
  bool is_hidden_ = false;  // This role may not see how far it has come.
  std::string lacking_;     // The place in the log that it has not reached in time, if any.
};

}  // namespace deflake::storage
