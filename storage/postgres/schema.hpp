#pragma once

#include "storage/connection.hpp"
#include "util/embedded.hpp"
#include "util/error.hpp"

namespace deflake::storage {

// An installation's tables, which are those of the first schema on the connection's search path.
class PostgresSchema {
 public:
  // Refuses a server or a database that cannot hold them.
  static Result<PostgresSchema> find(Connection& db);

  // The number of an advisory lock that belongs to this installation alone.
  std::int64_t lock_for(std::string_view name) const;

  // Within a transaction, waits for every writer of every server, and keeps new ones out until it ends.
  void lock_out_writers(Connection& db) const;
  // Within a transaction, asks for a writer's locks. What follows throws LockTimeout if that takes a few seconds.
  void lock_project(Connection& db, const std::string& project) const;

  struct State {
    std::int64_t version = 0;
    std::int64_t tables = 0;  // Changes when they are restored from a dump.
  };
  static State state(Connection& db);

  // The number of migrations that it has had.
  static std::int64_t version(Connection& db);
  // Applies the missing migrations within a transaction that has locked out writers.
  static Result<void> migrate(Connection& db, std::span<const EmbeddedFile> migrations);

 private:
  explicit PostgresSchema(std::string name) : name_{std::move(name)} {}

  std::string name_;
};

}  // namespace deflake::storage
