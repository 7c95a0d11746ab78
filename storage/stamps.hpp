#pragma once

#include "model/digest.hpp"
#include "storage/database.hpp"

// Which cacheable report files the project has seen.
namespace deflake::storage {

bool has_stamp(Transaction& db, const Digest& stamp);
void insert_stamp(Transaction& db, const Digest& stamp, RunId run);

}  // namespace deflake::storage
