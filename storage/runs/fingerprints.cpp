#include "storage/runs/fingerprints.hpp"

namespace deflake::storage {

bool has_fingerprint(Transaction& db, const Digest& fingerprint) {
  return db.exists("SELECT 1 FROM stamps WHERE project = ?1 AND digest = ?2", fingerprint);
}

void insert_fingerprint(Transaction& db, const Digest& fingerprint, RunId run) {
  db.execute("INSERT INTO stamps VALUES (?1, ?2, ?3)", fingerprint, run);
}

}  // namespace deflake::storage
