#include "storage/insights/owners.hpp"

namespace deflake::storage {

OwnersFile load_owners_file(Transaction& db) {
  OwnersFile file;
  if (auto rows = db.query("SELECT content, root FROM code_owners WHERE project = ?1"); rows.next())
    rows.read(file.content, file.root);
  return file;
}

void save_owners_file(Transaction& db, const OwnersFile& file) {
  db.execute("INSERT INTO code_owners VALUES (?1, ?2, ?3) ON CONFLICT (project) DO UPDATE SET root = ?2, content = ?3",
             file.root, file.content);
}

}  // namespace deflake::storage
