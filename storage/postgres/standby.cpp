#include "storage/postgres/standby.hpp"

#include <thread>

#include "storage/caches.hpp"

namespace deflake::storage {
namespace {

constexpr std::chrono::seconds time_between_looks_for_standby{1};
constexpr std::chrono::seconds time_to_replicate{5};

// Not backups or logical subscribers, which are never promoted.
constexpr auto standbys =
    "pg_stat_replication WHERE application_name NOT IN ('pg_basebackup', 'pg_receivewal', 'barman_receive_wal') "
    "AND pid NOT IN (SELECT coalesce(active_pid, 0) FROM pg_replication_slots WHERE slot_type = 'logical')";

[[noreturn]] void refuse_for_standby(std::string_view why, std::string_view remedy) {
  throw StorageError{
      fmt::format("PostgreSQL's standby is not synchronous, and {}, so a failover would lose uploads. {}, set "
                  "synchronous_standby_names, or accept that loss with --db-standby ignore",
                  why, remedy)};
}

[[noreturn]] void refuse_as_lagging() {
  refuse_for_standby("lags or is away", "Bring it back, or start the server again if it is gone for good");
}

bool standby_has(Connection& db, const std::string& place) {
  static const auto sql = fmt::format("SELECT 1 FROM {} AND flush_lsn >= ?1::pg_lsn", standbys);
  return db.query(sql, values_of(place)).next();
}

}  // namespace

bool StandbyWatch::must_wait(Connection& db) {
  static const auto sql = fmt::format(
      "SELECT current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local', "
      "count(*) + (SELECT count(restart_lsn) FROM pg_replication_slots WHERE slot_type = 'physical' AND NOT active), "
      "count(*) > count(state) FROM {}",
      standbys);
  std::unique_lock lock{mutex_};
  const bool is_another = std::exchange(generation_, db.caches->generation) != db.caches->generation;
  if (is_another) {
    has_standby_ = false;
    lacking_.clear();
  }
  if (is_another || Clock::now() > next_look_) {
    next_look_ = {};
    lock.unlock();
    auto rows = db.query(sql);
    lock.lock();
    bool has_one = false;
    if (rows.next()) rows.read(is_synchronous_, has_one, is_hidden_);
    has_standby_ = (has_standby_ || has_one) && !is_synchronous_;
    next_look_ = Clock::now() + time_between_looks_for_standby;
  }
  if (has_standby_ && is_hidden_)
    refuse_for_standby("this role cannot see how far it has come", "Grant the role pg_read_all_stats");
  return has_standby_;
}

void StandbyWatch::check(Connection& db) {
  if (!must_wait(db)) return;
  std::unique_lock lock{mutex_};
  const auto place = lacking_;
  lock.unlock();
  if (place.empty()) return;
  if (!standby_has(db, place)) refuse_as_lagging();
  lock.lock();
  lacking_.clear();
}

void StandbyWatch::await(Connection& db) {
  if (!must_wait(db)) return;
  const auto place = db.query("SELECT pg_current_wal_flush_lsn()::text").scalar<std::string>().value();
  const auto start = Clock::now();
  while (!standby_has(db, place)) {
    const auto waited = Clock::now() - start;
    if (waited > time_to_replicate) {
      const std::scoped_lock lock{mutex_};
      lacking_ = place;
      refuse_as_lagging();
    }
    std::this_thread::sleep_for(waited / 4);
  }
}

}  // namespace deflake::storage
