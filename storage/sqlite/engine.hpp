#pragma once

#include "storage/engine.hpp"
#include "util/error.hpp"

namespace deflake::storage {

// Creates the file, or backs it up and migrates it. Refuses one that another server is using.
// Every write and checkpoint goes through one connection in one process: before SQLite 3.51.3, a checkpoint that
// races another connection's write can lose commits. Readers have read-only connections and never wait for it.
Result<std::unique_ptr<Engine>> open_sqlite(const std::string& path);

}  // namespace deflake::storage
