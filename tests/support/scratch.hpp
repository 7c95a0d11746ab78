#pragma once

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "storage/database.hpp"
#include "storage/postgres/connection.hpp"

namespace deflake::testing {

// A folder that is removed afterwards.
class Scratch {
 public:
  Scratch() {
    auto name = (std::filesystem::temp_directory_path() / "deflake-test-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error{"cannot make a scratch folder"};
    path = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string database_file() const { return path / "deflake.db"; }

  // In a schema of its own where DEFLAKE_TEST_POSTGRES names a database, and else in a file.
  std::unique_ptr<storage::Database> open() const {
    const char* const url = std::getenv("DEFLAKE_TEST_POSTGRES");
    if (url == nullptr) return storage::Database::open(database_file()).value();
    const auto schema = fmt::format("test_{:x}", digest_of(path.string()).low);
    storage::connect_to_postgres(url)->run_script("CREATE SCHEMA IF NOT EXISTS " + schema);
    return storage::Database::open(fmt::format("{}?options=-csearch_path%3D{}", url, schema)).value();
  }

  std::filesystem::path path;
};

}  // namespace deflake::testing
