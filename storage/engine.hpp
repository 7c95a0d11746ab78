#pragma once

#include "storage/connection.hpp"

namespace deflake::storage {

// The right to run the background jobs, which one server has at a time.
class Lease {
 public:
  virtual ~Lease() = default;

  // Takes it if it is free, and returns whether it is ours. It lapses unless this is called every few seconds, and a
  // lapse always shows as at least one false.
  virtual bool hold() noexcept = 0;
};

// In bytes.
struct Space {
  std::int64_t used = 0;
  std::optional<std::int64_t> free;
};

struct EngineOptions {
  std::size_t connections = 20;   // To PostgreSQL.
  bool waits_for_standby = true;  // Also where PostgreSQL itself does not.
};

// All that differs between SQLite and PostgreSQL. Any thread may call it.
class Engine {
 public:
  virtual ~Engine() = default;

  // Whether other servers may use the database too. Its projects can then be written at the same time.
  virtual bool is_shared() const = 0;

  // A connection in a transaction, which sees one moment and never waits for a writer.
  virtual std::unique_ptr<Connection> begin_reading() = 0;
  // One in no transaction, which spares a single statement the round trips of one. It ends likewise.
  virtual std::unique_ptr<Connection> begin_glancing() = 0;
  virtual void end_reading(std::unique_ptr<Connection> connection) noexcept = 0;
  // A connection in a transaction, beside which no other server changes this project; "" stands for the tokens.
  // The caller keeps its own threads apart. Ending it rolls back what is not committed.
  virtual std::unique_ptr<Connection> begin_writing(const std::string& project) = 0;
  virtual void end_writing(std::unique_ptr<Connection> connection) noexcept = 0;
  // Returns when no crash or failover can lose it. `changed` is the newest of the projects that it has written.
  virtual void commit(Connection& writer, std::int64_t changed) = 0;
  // Asks that, once this writer has ended, the files hold nothing that was overwritten or deleted, where it can.
  virtual void erase_traces() = 0;

  virtual ProjectId new_project_id(Connection& writer) = 0;

  // The engine's own upkeep, in short steps. A step returns whether it did anything.
  virtual bool needs_tidying(Connection& reader) = 0;
  virtual bool tidy(Connection& writer) = 0;

  // Throws StorageError, saying why, where an upload could not be stored now.
  virtual void check_ready() = 0;
  virtual Space space() = 0;
  virtual std::unique_ptr<Lease> make_lease() = 0;
};

}  // namespace deflake::storage
