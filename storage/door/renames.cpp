#include "storage/door/renames.hpp"

namespace deflake::storage {

void insert_renames(Transaction& db, RunId run, const FormerNames& renames) {
  db.insert_all("renames", renames, [&](const auto& rename) { return values_of(run, rename.first, rename.second); });
}

FormerNames renames_of_run(Transaction& db, RunId run) {
  FormerNames renames;
  for (auto rows = db.query("SELECT test, was FROM renames WHERE project = ?1 AND run = ?2", run); rows.next();) {
    TestId test;
    rows.read(test);
    rows.read(renames[test]);
  }
  return renames;
}

TestSet renamed_in_changes(Transaction& db) {
  return db.recall("renames", [&] {
    return db.column<TestId>("SELECT DISTINCT test FROM renames WHERE project = ?1 AND test <> was ORDER BY test");
  });
}

std::optional<std::pair<RunId, TestId>> newest_rename(Transaction& db, TestId test) {
  using Found = std::pair<RunId, TestId>;
  return first_of(db.all<Found>([](Found& found) { return std::tie(found.first, found.second); },
                                "SELECT n.run, n.was FROM renames n CROSS JOIN runs r WHERE n.project = ?1 "
                                "AND n.test = ?2 AND r.project = ?1 AND r.id = n.run AND r.trusted = 1 "
                                "ORDER BY n.run DESC LIMIT 1",
                                test));
}

void delete_renames(Transaction& db, const TestSet& tests) {
  db.execute_in("DELETE FROM renames WHERE project = ?1 AND test IN", tests);
}

}  // namespace deflake::storage
