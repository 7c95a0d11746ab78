#pragma once

#include "storage/connection.hpp"

namespace deflake::storage {

class LockTimeout : public StorageError {
 public:
  using StorageError::StorageError;
};

class PostgresConnection : public Connection {
 public:
  // Whether it can be used again, which one that was idle must be asked first.
  virtual bool is_alive() noexcept = 0;
  virtual bool is_lost() const noexcept = 0;
};

std::unique_ptr<PostgresConnection> connect_to_postgres(const std::string& url);

}  // namespace deflake::storage
