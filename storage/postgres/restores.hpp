#pragma once

#include <atomic>

#include "storage/connection.hpp"

namespace deflake::storage {

// Tells a PostgreSQL database from one that it has replaced: by a dump, by recovery to an earlier time, or by a
// failover that lost something. Any thread may call it.
class RestoreWatch {
 public:
  // Of a database that has been checked.
  void note_change(std::int64_t changed);

  // Records a restore, if there was one. It takes a connection in no transaction.
  void check(Connection& db);

 private:
  std::atomic<std::int64_t> newest_change_ = -1;  // That this server has seen, once it has checked.
};

}  // namespace deflake::storage
