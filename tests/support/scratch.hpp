#pragma once

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

#include "storage/database.hpp"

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
  std::unique_ptr<storage::Database> open() const { return storage::Database::open(database_file()).value(); }

  std::filesystem::path path;
};

}  // namespace deflake::testing
