#pragma once

#include <cstdint>

namespace deflake::storage {

// What this thread has asked of the database. Tests hold costs to these counts, which no load on the machine moves.
struct Work {
  std::int64_t statements = 0;
  std::int64_t rows = 0;  // Read.
  std::int64_t sets_decoded = 0;
  std::int64_t round_trips = 0;  // To PostgreSQL.
  std::int64_t turns = 0;        // At writing.
};

inline thread_local Work work_done;

}  // namespace deflake::storage
