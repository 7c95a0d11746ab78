#include "storage/runs/merges.hpp"

namespace deflake::storage {
namespace {

bool has_merges(Transaction& db) {
  if (!db.has_merges) db.has_merges = db.exists("SELECT 1 FROM merges WHERE project = ?1 LIMIT 1");
  return *db.has_merges;
}

}  // namespace

std::vector<TestId> lineage_of(Transaction& db, TestId test) {
  if (!has_merges(db)) return {test};
  auto tests = db.column<TestId>("SELECT test FROM merges WHERE project = ?1 AND successor = ?2 ORDER BY test", test);
  tests.insert(tests.begin(), test);
  return tests;
}

std::optional<TestId> successor_of(Transaction& db, TestId test) {
  if (!has_merges(db)) return std::nullopt;
  return db.scalar<TestId>("SELECT successor FROM merges WHERE project = ?1 AND test = ?2", test);
}

std::map<TestId, TestId> all_successors(Transaction& db) {
  std::map<TestId, TestId> successors;
  for (auto rows = db.query("SELECT test, successor FROM merges WHERE project = ?1"); rows.next();) {
    TestId test;
    rows.read(test);
    rows.read(successors[test]);
  }
  return successors;
}

void insert_merge(Transaction& db, TestId test, TestId successor) {
  db.has_merges = true;
  db.execute("UPDATE merges SET successor = ?3 WHERE project = ?1 AND successor = ?2", test, successor);
  db.execute("INSERT INTO merges VALUES (?1, ?2, ?3)", test, successor);
}

}  // namespace deflake::storage
