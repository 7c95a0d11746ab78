#pragma once

#include "storage/database.hpp"

// Which cacheable report files the project has seen.
namespace deflake::storage {

bool has_fingerprint(Transaction& db, const Digest& fingerprint);
void insert_fingerprint(Transaction& db, const Digest& fingerprint, RunId run);

}  // namespace deflake::storage
