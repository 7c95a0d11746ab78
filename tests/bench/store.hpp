#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace deflake::bench {

enum class Engine { sqlite, postgres };

// An empty place for a server's data: a file in this folder, or a schema in the database of DEFLAKE_TEST_POSTGRES.
class Store {
 public:
  struct Bytes {
    std::int64_t all = 0;
    std::int64_t without_tracebacks = 0;
  };

  Store(Engine engine, const std::filesystem::path& folder);

  Bytes bytes() const;
  // All that PostgreSQL has written to its log so far.
  std::int64_t logged_bytes() const;

  std::string address;  // For --db.

 private:
  Engine engine_;
};

}  // namespace deflake::bench
