#include "storage/stamps.hpp"

namespace deflake::storage {

bool has_stamp(Transaction& db, const Digest& stamp) {
  return db.query("SELECT 1 FROM stamps WHERE project = ?1 AND digest = ?2", stamp).next();
}

void insert_stamp(Transaction& db, const Digest& stamp, RunId run) {
  db.execute("INSERT INTO stamps VALUES (?1, ?2, ?3)", stamp, run);
}

}  // namespace deflake::storage
