#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "util/error.hpp"

namespace deflake::storage {

struct CopyProgress {
  enum class Stage { copying, verifying };

  Stage stage = Stage::copying;
  std::string_view table;
  std::int64_t rows = 0;  // Done so far in this stage, of all tables.
  std::int64_t total = 0;
};

struct Copied {
  std::int64_t projects = 0;
  std::int64_t rows = 0;
};

// Copies an SQLite file that no server is using into a PostgreSQL database without projects or tokens. It reads every
// row back before it commits, so the copy is there whole or not at all. The file stays as it is.
Result<Copied> copy_database(const std::string& file, const std::string& url,
                             const std::function<void(const CopyProgress&)>& progress);

}  // namespace deflake::storage
