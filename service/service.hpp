#pragma once

#include <memory>
#include <string>

#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/run.hpp"
#include "model/time.hpp"

namespace deflake::storage {
class Database;
class Transaction;
}  // namespace deflake::storage

namespace deflake::service {

// What every use case works with. Any number of threads may share it.
// A use case returns what its caller did wrong, and throws storage::StorageError when the database fails.
struct Service {
  storage::Database& database;
  Limits limits;
};

// Who asks, about which project, and when by the wall clock.
struct Call {
  std::string project;
  Actor actor;
  TimePoint now;
};

// Decisions that rules make are logged under this name.
inline const Actor rules{"deflake", true};

Result<void> check_project_name(const std::string& name);

// Make `db` a transaction of the call's project.
Result<void> open_existing(storage::Transaction& db, const Service& service, const Call& call);
Result<void> open_or_create(storage::Transaction& db, const Service& service, const Call& call);

}  // namespace deflake::service
