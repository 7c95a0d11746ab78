#pragma once

#include "storage/engine.hpp"
#include "util/error.hpp"

namespace deflake::storage {

// Creates or migrates the tables, once however many servers start together. A lease has a connection of its own.
Result<std::unique_ptr<Engine>> open_postgres(const std::string& url, const EngineOptions& options);

}  // namespace deflake::storage
