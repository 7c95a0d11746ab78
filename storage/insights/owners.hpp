#pragma once

#include "model/insights/owners_file.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Empty where none was sent.
OwnersFile load_owners_file(Transaction& db);
void save_owners_file(Transaction& db, const OwnersFile& file);

}  // namespace deflake::storage
