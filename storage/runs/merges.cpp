#include "storage/runs/merges.hpp"

#include "storage/flakes/flaky_tests.hpp"

namespace deflake::storage {
namespace {

bool has_merges(Transaction& db) {
  return db.recall("merges", [&] { return db.exists("SELECT 1 FROM merges WHERE project = ?1 LIMIT 1"); });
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

std::map<TestId, TestId> successors_of(Transaction& db, const TestSet& tests) {
  std::map<TestId, TestId> successors;
  if (tests.empty() || !has_merges(db)) return successors;
  db.query_among("SELECT test, successor FROM merges WHERE project = ?1 AND test", tests,
                 [&](TestId test, Rows& rows) { rows.read(successors[test]); });
  return successors;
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

std::map<TestId, TestSet> predecessors_of(Transaction& db, const TestSet& tests) {
  std::map<TestId, TestSet> predecessors;
  if (tests.empty() || !has_merges(db)) return predecessors;
  db.query_among("SELECT successor, test FROM merges WHERE project = ?1 AND successor", tests,
                 [&](TestId successor, Rows& rows) { rows.read(predecessors[successor].emplace_back()); });
  return predecessors;
}

void insert_merge(Transaction& db, const Merge& merge) {
  db.execute("UPDATE merges SET successor = ?3 WHERE project = ?1 AND successor = ?2", merge.test, merge.into);
  db.execute("INSERT INTO merges VALUES (?1, ?2, ?3, ?3, ?4, ?5)", merge.test, merge.into, merge.its_entry,
             merge.other_entry);
  if (!stamps_of_flakes(db, {merge.test}).empty()) note_flakes_changed(db, {merge.into});
}

std::optional<Merge> find_merge(Transaction& db, TestId test) {
  const auto fields = [](Merge& m) { return std::tie(m.test, m.into, m.its_entry, m.other_entry); };
  return first_of(db.all<Merge>(
      fields, "SELECT test, merged_into, its_entry, other_entry FROM merges WHERE project = ?1 AND test = ?2", test));
}

void delete_merge(Transaction& db, const Merge& merge) {
  note_flakes_changed_if_any(db, merge.test);
  db.execute("DELETE FROM merges WHERE project = ?1 AND test = ?2", merge.test);
  for (TestSet earlier{merge.test}; !earlier.empty();) {
    const auto later = std::exchange(earlier, {});
    db.query_in(
        "SELECT test FROM merges WHERE project = ?1 AND successor = ?2 AND merged_into IN", later,
        [&](Rows& rows) { rows.read(earlier.emplace_back()); }, merge.into);
    db.execute_in("UPDATE merges SET successor = ?2 WHERE project = ?1 AND test IN", earlier, merge.test);
  }
}

}  // namespace deflake::storage
