#pragma once

#include "storage/connection.hpp"

namespace deflake::storage {

enum class FileAccess { read, write };

// There is no room for the file through which SQLite's connections share memory.
class NoSharedMemory : public StorageError {
 public:
  using StorageError::StorageError;
};

// With `private_memory` that file is not needed, and other processes are locked out.
std::unique_ptr<Connection> connect_to_file(const std::string& path, FileAccess access, bool private_memory = false);

}  // namespace deflake::storage
