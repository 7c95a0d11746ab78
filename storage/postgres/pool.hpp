#pragma once

#include <condition_variable>
#include <thread>

#include "storage/caches.hpp"
#include "storage/postgres/connection.hpp"

namespace deflake::storage {

// Connections to one PostgreSQL database, made as they are needed and replaced when they are lost.
// While the database is unreachable a thread of its own tries to reach it, and callers wait for that only briefly.
class Pool {
 public:
  enum class Use { reading, writing };

  Pool(std::string url, std::size_t size) : url_{std::move(url)}, size_{size} {}

  // Waits a while for one to be free. Writers may have to wait for a lock, so they never get all of them.
  std::unique_ptr<PostgresConnection> take(Use use);
  // Rolls back whatever is open.
  void give_back(std::unique_ptr<Connection> connection, Use use) noexcept;
  // Gives a connection the caches of the tables that it has found. False where it is too old for that.
  bool match_caches(Connection& connection, std::int64_t tables);

 private:
  using Clock = std::chrono::steady_clock;

  std::unique_ptr<PostgresConnection> find_one(std::unique_lock<std::mutex>& lock);
  std::unique_ptr<PostgresConnection> connect(std::unique_lock<std::mutex>& lock);
  void await_probe(std::unique_lock<std::mutex>& lock);
  void renew_caches(std::int64_t tables);
  void release(Use use);

  const std::string url_;
  const std::size_t size_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<PostgresConnection>> idle_;
  std::size_t taken_ = 0;  // Also by those who still wait for a connection.
  std::size_t lent_ = 0;
  bool has_lost_one_ = false;  // The last that came back.
  std::size_t writing_ = 0;
  std::string unreachable_;  // Why the database is taken to be unreachable, if it is.
  std::optional<Clock::time_point> trying_since_;
  std::string incarnation_;
  std::shared_ptr<Caches> caches_;
  std::jthread probe_;
};

}  // namespace deflake::storage
