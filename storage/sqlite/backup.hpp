#pragma once

#include "util/error.hpp"

namespace deflake::storage {

// Writes a consistent copy of a database, which a server may be using: it only reads. The copy is checked and synced
// before it takes its name, so `destination` never holds half a backup.
Result<void> back_up(const std::string& database, const std::string& destination);

}  // namespace deflake::storage
