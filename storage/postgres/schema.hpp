#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "model/embedded.hpp"
#include "model/error.hpp"
#include "storage/connection.hpp"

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
  // Within a transaction, takes a writer's locks. Throws LockTimeout after a few seconds, and StorageError where the
  // schema is no longer that of `version`.
  void lock_project(Connection& db, const std::string& project, std::int64_t version) const;

  // The number of migrations that it has had.
  static std::int64_t version(Connection& db);
  // Applies the missing migrations within a transaction that has locked out writers.
  static Result<void> migrate(Connection& db, std::span<const EmbeddedFile> migrations);

 private:
  explicit PostgresSchema(std::string name) : name_{std::move(name)} {}

  std::string name_;
};

}  // namespace deflake::storage
