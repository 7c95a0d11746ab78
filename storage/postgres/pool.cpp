#include "storage/postgres/pool.hpp"

namespace deflake::storage {
namespace {

constexpr std::chrono::seconds time_to_get_one{30};
constexpr std::chrono::milliseconds time_to_connect{250};  // Where the database is there.

std::string incarnation_of(Connection& db) {
  return db.query("SELECT pg_postmaster_start_time() || ' ' || oid FROM pg_database WHERE datname = current_database()")
      .scalar<std::string>()
      .value();
}

}  // namespace

std::unique_ptr<PostgresConnection> Pool::take(Use use) {
  const auto most_writing = size_ - std::max<std::size_t>(size_ / 4, 1);
  std::unique_lock lock{mutex_};
  if (!changed_.wait_for(lock, time_to_get_one,
                         [&] { return taken_ < size_ && (use == Use::reading || writing_ < most_writing); }))
    throw StorageError{"all connections to PostgreSQL are busy"};
  ++taken_;
  if (use == Use::writing) ++writing_;
  try {
    auto connection = find_one(lock);
    ++lent_;
    return connection;
  } catch (const std::exception&) {
    release(use);
    throw;
  }
}

// A database that refuses one more connection may only be full, so one of ours that is in use is waited for.
std::unique_ptr<PostgresConnection> Pool::find_one(std::unique_lock<std::mutex>& lock) {
  for (const auto deadline = Clock::now() + time_to_get_one;;) {
    while (!idle_.empty()) {
      auto connection = std::move(idle_.back());
      idle_.pop_back();
      if (connection->caches == caches_ && connection->is_alive()) return connection;
    }
    try {
      if (unreachable_.empty()) return connect(lock);
      await_probe(lock);
    } catch (const StorageError&) {
      changed_.wait_until(lock, deadline, [&] { return !idle_.empty() || lent_ == 0 || has_lost_one_; });
      if (idle_.empty()) throw;
    }
  }
}

void Pool::await_probe(std::unique_lock<std::mutex>& lock) {
  if (!trying_since_) {
    probe_ = std::jthread{[this] {
      std::unique_lock its_lock{mutex_};
      try {
        idle_.push_back(connect(its_lock));
      } catch (const std::exception& error) {
        unreachable_ = error.what();
      }
      trying_since_.reset();
      changed_.notify_all();
    }};
    trying_since_ = Clock::now();
  }
  const auto since = *trying_since_;
  changed_.wait_until(lock, since + time_to_connect, [&] { return trying_since_ != since || !idle_.empty(); });
  if (!unreachable_.empty() && idle_.empty()) throw StorageError{unreachable_};
}

std::unique_ptr<PostgresConnection> Pool::connect(std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  std::unique_ptr<PostgresConnection> connection;
  std::string incarnation;
  std::string failure;
  try {
    connection = connect_to_postgres(url_);
    incarnation = incarnation_of(*connection);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  lock.lock();
  unreachable_ = failure;
  if (!failure.empty()) throw StorageError{failure};
  if (std::exchange(incarnation_, incarnation) != incarnation) renew_caches(0);
  connection->caches = caches_;
  return connection;
}

void Pool::renew_caches(std::int64_t tables) {
  const auto generation = caches_ ? caches_->generation + 1 : 0;
  caches_ = std::make_shared<Caches>();
  caches_->generation = generation;
  caches_->tables = tables;
}

bool Pool::match_caches(Connection& connection, std::int64_t tables) {
  const std::scoped_lock lock{mutex_};
  if (connection.caches->tables == tables) return true;
  if (connection.caches != caches_) return false;
  renew_caches(tables);
  for (const auto& other : idle_) {
    if (other->caches == connection.caches) other->caches = caches_;
  }
  connection.caches = caches_;
  return true;
}

void Pool::release(Use use) {
  --taken_;
  if (use == Use::writing) --writing_;
  changed_.notify_all();
}

void Pool::give_back(std::unique_ptr<Connection> connection, Use use) noexcept {
  std::unique_ptr<PostgresConnection> ours{static_cast<PostgresConnection*>(connection.release())};
  ours->roll_back();
  const std::scoped_lock lock{mutex_};
  release(use);
  --lent_;
  has_lost_one_ = ours->is_lost();
  if (ours->is_lost()) {
    // The others most likely lead nowhere too, and each would take its time to find that out.
    idle_.clear();
    if (unreachable_.empty()) unreachable_ = "the connection to PostgreSQL was lost";
  } else if (!ours->in_transaction()) {
    idle_.push_back(std::move(ours));
  }
}

}  // namespace deflake::storage
