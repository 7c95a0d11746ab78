#include "storage/flakes/commit_counts.hpp"

namespace deflake::storage {

std::map<TestId, CommitCounts> load_commit_counts(Transaction& db, const Scope& scope, const TestSet& tests) {
  std::map<TestId, CommitCounts> all_counts;
  const auto has_any = [&] {
    return db.exists("SELECT 1 FROM tallies WHERE project = ?1 AND commit_id = ?2 AND platform = ?3 LIMIT 1",
                     scope.commit, scope.platform);
  };
  if (tests.empty() || !db.recall("tallies", has_any, scope.commit, scope.platform)) return all_counts;
  const auto add = [&](TestId test, Rows& rows) {
    auto& counts = all_counts[test] = {test};
    rows.read(counts.passes, counts.failures, counts.incident_failures, counts.last_failure, counts.settled);
  };
  db.query_among(
      "SELECT test, passes, failures, incident_failures, last_failure, settled FROM tallies "
      "WHERE project = ?1 AND commit_id = ?2 AND platform = ?3 AND variant = ?4 AND test",
      tests, add, scope.commit, scope.platform, scope.variant);
  return all_counts;
}

std::set<TestId> tests_failed_on(Transaction& db, CommitId commit, const std::string& platform, const TestSet& among) {
  std::set<TestId> found;
  db.query_among(
      "SELECT test FROM tallies WHERE project = ?1 AND commit_id = ?2 AND platform = ?3 AND test", among,
      [&](TestId test, Rows& /*rest*/) { found.insert(test); }, commit, platform);
  return found;
}

void save_commit_counts(Transaction& db, const Scope& scope, std::span<const CommitCounts> all_counts) {
  static const auto replacing =
      Columns{"commit_id, platform, variant, test, passes, failures, incident_failures, last_failure, settled"}
          .replacing(4);
  const auto row_of = [&](const CommitCounts& c) {
    return values_of(scope.commit, scope.platform, scope.variant, c.test, c.passes, c.failures, c.incident_failures,
                     c.last_failure, c.settled);
  };
  db.insert_all("tallies", all_counts, row_of, replacing);
}

void delete_commit_counts(Transaction& db, const Scope& scope, const TestSet& tests) {
  db.execute_in(
      "DELETE FROM tallies WHERE project = ?1 AND commit_id = ?2 AND platform = ?3 AND variant = ?4 AND test IN", tests,
      scope.commit, scope.platform, scope.variant);
}

std::vector<FlakyTest> flaky_tests(Transaction& db, const FlakyQuery& query, TimePoint since) {
  const auto after = query.after.value_or(FlakyTest{.flaky_commits = INT64_MAX});
  const auto fields = [](FlakyTest& item) {
    return std::tie(item.test, item.suite, item.name, item.platform, item.flaky_commits, item.failures, item.passes,
                    item.last_seen, item.folder);
  };
  return db.all<FlakyTest>(
      fields,
      "SELECT g.test, t.suite, t.name, g.platform, g.commits, g.failures, g.passes, g.last_seen, t.folder FROM ("
      "  SELECT test, platform, count(DISTINCT commit_id) AS commits, "
      "    sum(failures - incident_failures * ?4) AS failures, sum(passes) AS passes, "
      "    max(last_failure) AS last_seen "
      "  FROM tallies WHERE project = ?1 AND last_failure >= ?2 AND (?3 = '' OR platform = ?3) "
      "    AND passes > 0 AND failures > incident_failures * ?4 GROUP BY test, platform"
      ") g CROSS JOIN tests t WHERE t.project = ?1 AND t.id = g.test "
      "AND (-g.commits, g.test, g.platform) > (?5, ?6, ?7) ORDER BY g.commits DESC, g.test, g.platform LIMIT ?8",
      since, query.platform, !query.include_incidents, -after.flaky_commits, after.test, after.platform,
      query.limit + 1);
}

}  // namespace deflake::storage
