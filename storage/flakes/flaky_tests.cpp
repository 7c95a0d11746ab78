#include "storage/flakes/flaky_tests.hpp"

#include "storage/runs/merges.hpp"

namespace deflake::storage {

std::map<TestId, std::int64_t> stamps_of_flakes(Transaction& db, const TestSet& tests) {
  std::map<TestId, std::int64_t> stamps;
  db.query_among("SELECT test, changed FROM flaky_tests WHERE project = ?1 AND test", tests,
                 [&](TestId test, Rows& rows) { rows.read(stamps[test]); });
  return stamps;
}

TestSet newest_flaky_tests(Transaction& db, std::int64_t limit) {
  return as_set(
      db.column<TestId>("SELECT test FROM flaky_tests WHERE project = ?1 ORDER BY changed DESC, test LIMIT ?2", limit));
}

void note_flakes_changed(Transaction& db, const TestSet& tests) {
  auto all = tests;
  for (const auto& [test, successor] : successors_of(db, tests)) all.push_back(successor);
  db.insert_all(
      "flaky_tests", as_set(std::move(all)), [&](TestId test) { return values_of(test, db.project.changed); },
      "ON CONFLICT (project, test) DO UPDATE SET changed = excluded.changed");
}

void note_flakes_changed_if_any(Transaction& db, TestId test) {
  db.execute("UPDATE flaky_tests SET changed = ?4 WHERE project = ?1 AND test IN (?2, ?3)", test,
             successor_of(db, test).value_or(test), db.project.changed);
}

void note_all_flakes_changed(Transaction& db) {
  db.execute("UPDATE flaky_tests SET changed = ?2 WHERE project = ?1", db.project.changed);
}

}  // namespace deflake::storage
