#pragma once

#include "storage/address.hpp"
#include "storage/copy.hpp"
#include "storage/database.hpp"
#include "storage/sqlite/backup.hpp"

namespace deflake::service {

// The database as a whole, for the rooms above, which know nothing of storage/.
using DatabaseError = storage::StorageError;
using storage::back_up;
using storage::copy_database;
using storage::CopyProgress;
using storage::Database;
using storage::is_postgres_url;
using storage::without_secrets;

}  // namespace deflake::service
