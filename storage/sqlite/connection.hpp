#pragma once

#include "storage/connection.hpp"

namespace deflake::storage {

enum class FileAccess { read, write };

// Writing creates the file.
std::unique_ptr<Connection> connect_to_file(const std::string& path, FileAccess access);

}  // namespace deflake::storage
