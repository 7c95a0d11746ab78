#include "storage/postgres/engine.hpp"

#include <atomic>

#include <spdlog/spdlog.h>

#include "storage/postgres/pool.hpp"
#include "storage/postgres/restores.hpp"
#include "storage/postgres/schema.hpp"
#include "storage/postgres/standby.hpp"
#include "storage/projects/events.hpp"

namespace deflake::storage {
namespace {

using enum Pool::Use;

constexpr std::chrono::minutes time_to_lock{2};
constexpr std::chrono::milliseconds time_between_looks{250};  // For a restore, which every writer looks for.

// A writer has its project to itself, so each statement may see the newest commits.
constexpr auto begin_to_write = "BEGIN ISOLATION LEVEL READ COMMITTED";

// A plan that was made for a small table may read all of a project's rows, and autovacuum comes only once a minute.
// So a table is analysed whenever it has doubled, which makes every connection plan afresh.
constexpr auto outgrown_tables =
    "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' "
    "AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) "
    "AND CASE WHEN relkind = 'r' AND pg_has_role(relowner, 'USAGE') THEN pg_relation_size(oid) / 8192 > 2 * "
    "relpages::bigint + 1 END";

// A lock that lasts as long as its connection, which PostgreSQL ends when its server dies or falls silent.
class SessionLease final : public Lease {
 public:
  SessionLease(std::string url, std::int64_t lock, std::int64_t version)
      : url_{std::move(url)}, lock_{lock}, version_{version} {}

  bool hold() noexcept override {
    try {
      if (!connection_) {
        connection_ = connect_to_postgres(url_);
        connection_->run_script("SET idle_session_timeout = '15s'");
      }
      if (connection_->query("SELECT version FROM deflake_schema").scalar<std::int64_t>() != version_)
        return let_go();  // To a server of the newer version.
      if (!held_)
        held_ = connection_->query("SELECT pg_try_advisory_lock(?1)", values_of(lock_)).scalar<bool>() == true;
      return held_;
    } catch (const std::exception&) {
      return let_go();
    }
  }

 private:
  bool let_go() {
    connection_.reset();
    return held_ = false;
  }

  std::string url_;
  std::int64_t lock_;
  std::int64_t version_;
  std::unique_ptr<Connection> connection_;
  bool held_ = false;
};

class PostgresEngine final : public Engine {
 public:
  PostgresEngine(const std::string& url, const EngineOptions& options, PostgresSchema schema, std::int64_t version)
      : url_{url}, pool_{url, options.connections}, schema_{std::move(schema)}, version_{version} {
    if (options.waits_for_standby) standby_.emplace();
  }

  bool is_shared() const override { return true; }

  std::unique_ptr<Connection> begin_reading() override {
    auto connection = begin_glancing();
    try {
      connection->execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    } catch (const std::exception&) {
      end_reading(std::move(connection));
      throw;
    }
    return connection;
  }

  std::unique_ptr<Connection> begin_glancing() override {
    const auto now = std::chrono::steady_clock::now();
    const bool looks = now > next_look_.load();
    if (looks) next_look_ = now + time_between_looks;
    return begin(reading, [&](Connection& db) {
      if (!looks) return true;
      if (!pool_.match_caches(db, PostgresSchema::state(db).tables)) return false;
      if (db.caches->checked_for_restore) restores_.note_change(newest_change(db));
      return true;
    });
  }

  void end_reading(std::unique_ptr<Connection> connection) noexcept override {
    pool_.give_back(std::move(connection), reading);
  }

  std::unique_ptr<Connection> begin_writing(const std::string& project) override {
    for (const auto deadline = std::chrono::steady_clock::now() + time_to_lock;;) {
      if (lacks_standby_) check_standby();
      try {
        return begin(writing, [&](Connection& db) {
          if (standby_) standby_->check(db);
          db.execute(begin_to_write);
          schema_.lock_project(db, project);
          const auto state = PostgresSchema::state(db);
          if (state.version != version_)
            throw StorageError{"another version of deflake has changed the schema, so this server can no longer write"};
          if (!pool_.match_caches(db, state.tables)) return false;
          if (db.caches->checked_for_restore) return true;
          db.roll_back();
          restores_.check(db);
          db.caches->checked_for_restore = true;
          return false;
        });
      } catch (const LockTimeout&) {
        if (std::chrono::steady_clock::now() > deadline) throw;
        check_standby();
      }
    }
  }

  void end_writing(std::unique_ptr<Connection> connection) noexcept override {
    pool_.give_back(std::move(connection), writing);
  }

  void commit(Connection& writer, std::int64_t changed) override {
    writer.commit();
    restores_.note_change(changed);
    if (standby_) standby_->await(writer);
  }

  // Its old rows stay until they are vacuumed, and its log for as long as it is archived.
  void erase_traces() override {}

  ProjectId new_project_id(Connection& writer) override {
    return writer.query("SELECT nextval('project_ids')").scalar<ProjectId>().value();
  }

  bool needs_tidying(Connection& reader) override { return reader.query(outgrown_tables).next(); }

  bool tidy(Connection& writer) override {
    const auto tables = writer.query(outgrown_tables).column<std::string>();
    for (const auto& table : tables) writer.run_script("ANALYZE (SKIP_LOCKED) " + table);
    return false;
  }

  void check_ready() override {
    if (number("SELECT version FROM deflake_schema") != version_)
      throw StorageError{"another version of deflake has changed the schema"};
    check_standby();
    if (!standby_) return;
    end_reading(begin(reading, [&](Connection& db) {
      standby_->check(db);
      return true;
    }));
  }

  Space space() override { return {number("SELECT pg_database_size(current_database())")}; }

  std::unique_ptr<Lease> make_lease() override {
    return std::make_unique<SessionLease>(url_, schema_.lock_for("background jobs"), version_);
  }

 private:
  // `start` returns false to ask for another connection.
  template <class Start>
  std::unique_ptr<Connection> begin(Pool::Use use, Start start) {
    for (;;) {
      std::unique_ptr<Connection> connection = pool_.take(use);
      try {
        if (start(*connection)) return connection;
      } catch (const std::exception&) {
        pool_.give_back(std::move(connection), use);
        throw;
      }
      pool_.give_back(std::move(connection), use);
    }
  }

  // A commit that waits for a standby keeps its locks, even after its server has given up.
  void check_standby() {
    const bool lacks = number(
                           "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep' "
                           "AND datname = current_database() AND query_start < now() - interval '4 seconds'") > 0;
    lacks_standby_ = lacks;
    if (lacks) throw StorageError{"PostgreSQL is waiting for its synchronous standby"};
  }

  std::int64_t number(std::string_view sql) {
    std::int64_t value = 0;
    end_reading(begin(reading, [&](Connection& db) {
      value = db.number(sql);
      return true;
    }));
    return value;
  }

  std::string url_;
  Pool pool_;
  PostgresSchema schema_;
  std::int64_t version_;
  RestoreWatch restores_;
  std::optional<StandbyWatch> standby_;
  std::atomic<bool> lacks_standby_ = false;
  std::atomic<std::chrono::steady_clock::time_point> next_look_;
};

}  // namespace

Result<std::unique_ptr<Engine>> open_postgres(const std::string& url, const EngineOptions& options) {
  try {
    const auto migrations = embedded_migrations();
    const auto db = connect_to_postgres(url);
    auto schema = PostgresSchema::find(*db);
    if (!schema) return fail(schema.error());
    if (const auto version = PostgresSchema::version(*db); version != std::ssize(migrations)) {
      db->execute(begin_to_write);
      if (version < std::ssize(migrations)) schema->lock_out_writers(*db);
      if (const auto migrated = PostgresSchema::migrate(*db, migrations); !migrated) return fail(migrated.error());
      db->commit();
    }
    auto engine = std::make_unique<PostgresEngine>(url, options, std::move(*schema), std::ssize(migrations));
    try {
      engine->end_writing(engine->begin_writing(""));  // The first writer looks for a restore.
    } catch (const StorageError& error) {
      spdlog::warn("the database cannot be written yet: {}", error.what());
    }
    return engine;
  } catch (const StorageError& error) {
    return fail(Errc::invalid, "{}", error.what());
  }
}

}  // namespace deflake::storage
