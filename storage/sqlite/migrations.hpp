#pragma once

#include "storage/connection.hpp"
#include "util/embedded.hpp"
#include "util/error.hpp"

namespace deflake::storage {

// The number of migrations that the database has had. Only reads, and refuses a database that belongs to another
// program or has had more than `known` of them.
Result<std::int64_t> schema_version(Connection& db, std::int64_t known);

// Applies the missing migrations in order, each whole or not at all. They are named 0001_…, 0002_… and so on.
Result<void> migrate(Connection& db, std::span<const EmbeddedFile> migrations);

}  // namespace deflake::storage
