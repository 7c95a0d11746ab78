#include "storage/postgres/restores.hpp"

#include "storage/projects/events.hpp"

namespace deflake::storage {
namespace {

// The cluster, and which branch of its history. Some hosted kinds of PostgreSQL do not say.
std::string timeline_of(Connection& db) {
  try {
    return db
        .query(
            "SELECT system_identifier || '-' || substr(pg_walfile_name(pg_current_wal_lsn()), 1, 8) "
            "FROM pg_control_system()")
        .scalar<std::string>()
        .value();
  } catch (const StorageError&) {
    return "";
  }
}

}  // namespace

void RestoreWatch::note_change(std::int64_t changed) {
  for (auto known = newest_change_.load(); known < changed && !newest_change_.compare_exchange_weak(known, changed);) {
  }
}

void RestoreWatch::check(Connection& db) {
  const auto timeline = timeline_of(db);
  db.execute("BEGIN ISOLATION LEVEL READ COMMITTED");
  std::string stored;
  std::string tables;
  if (auto rows = db.query("SELECT identity, pg_relation_filenode(tableoid) || ' ' FROM deflake_schema FOR UPDATE");
      rows.next())
    rows.read(stored, tables);
  const auto identity = tables + timeline;
  const auto changed = newest_change(db);
  const auto seen = newest_change_.load();
  // A server that lived through a failover knows whether that lost anything.
  const auto* const sign = changed < seen                                   ? "it lacks what this server has seen in it"
                           : !stored.empty() && !stored.starts_with(tables) ? "its tables are a copy"
                           : !stored.empty() && stored != identity && seen < 0 ? "it is on another timeline"
                                                                               : nullptr;
  if (sign != nullptr) record_restore(db, sign);
  if (stored != identity) db.execute("UPDATE deflake_schema SET identity = ?1", values_of(identity));
  stored != identity || sign != nullptr ? db.commit() : db.roll_back();
  newest_change_ = changed;
}

}  // namespace deflake::storage
