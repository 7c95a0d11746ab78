#include "storage/insights/days.hpp"

namespace deflake::storage {

void count_run(Transaction& db, RunId run, std::int64_t sign, bool has_failures) {
  if (has_failures)
    db.execute(
        "INSERT INTO test_days AS d SELECT project, day, test, platform, ?3 * count(*), ?3 * sum(flaky), "
        "?3 * max(flaky * blocked), ?3 * (sum(flaky * duration_ms) + max(flaky * blocked * run_ms)), max(time) "
        "FROM failure_harm WHERE project = ?1 AND run = ?2 AND own = 1 GROUP BY project, day, test, platform "
        "ON CONFLICT (project, day, test, platform) DO UPDATE SET failures = d.failures + excluded.failures, "
        "flaky_failures = d.flaky_failures + excluded.flaky_failures, "
        "builds_failed = d.builds_failed + excluded.builds_failed, lost_ms = d.lost_ms + excluded.lost_ms, "
        "last_failure = CASE WHEN d.last_failure > excluded.last_failure THEN d.last_failure ELSE "
        "excluded.last_failure "
        "END",
        run, sign);
  db.execute(
      "INSERT INTO platform_days AS d SELECT project, day, platform, ?3, ?3 * (1 - ok), ?3 * passed, ?3 * failed, "
      "?3 * skipped, ?3 * flaky_failures, ?3 * flake_failed_it, ?3 * saved, "
      "?3 * (flaky_ms + flake_failed_it * duration_ms) FROM run_harm WHERE project = ?1 AND run = ?2 "
      "ON CONFLICT (project, day, platform) DO UPDATE SET runs = d.runs + excluded.runs, "
      "failed_runs = d.failed_runs + excluded.failed_runs, passed = d.passed + excluded.passed, "
      "failed = d.failed + excluded.failed, skipped = d.skipped + excluded.skipped, "
      "flaky_failures = d.flaky_failures + excluded.flaky_failures, "
      "builds_failed = d.builds_failed + excluded.builds_failed, builds_saved = d.builds_saved + "
      "excluded.builds_saved, "
      "lost_ms = d.lost_ms + excluded.lost_ms",
      run, sign);
}

void note_report(Transaction& db, const Run& run) {
  db.execute(
      "INSERT INTO platforms AS p VALUES (?1, ?2, ?3, ?4) "
      "ON CONFLICT (project, platform) DO UPDATE SET run = ?3, time = ?4 WHERE p.time <= ?4",
      run.platform, run.id, run.time);
}

std::vector<PlatformDay> platform_days(Transaction& db, Day first) {
  std::vector<PlatformDay> days;
  for (auto rows =
           db.query("SELECT day, platform, runs, failed_runs, builds_saved, passed, failed, skipped, flaky_failures, "
                    "builds_failed, lost_ms FROM platform_days WHERE project = ?1 AND day >= ?2 ORDER BY day, platform",
                    first);
       rows.next();) {
    auto& [day, platform, a] = days.emplace_back();
    rows.read(day, platform, a.runs, a.failed_runs, a.builds_saved, a.results.passed, a.results.failed,
              a.results.skipped, a.harm.flaky_failures, a.harm.builds_failed, a.harm.lost_ms);
  }
  return days;
}

std::vector<TestDay> flaky_test_days(Transaction& db, const std::string& platform, Day first) {
  std::vector<TestDay> days;
  for (auto rows =
           db.query("SELECT day, test, platform, flaky_failures, builds_failed, lost_ms, last_failure FROM test_days "
                    "WHERE project = ?1 AND day >= ?2 AND flaky_failures > 0 AND (?3 = '' OR platform = ?3)",
                    first, platform);
       rows.next();) {
    auto& d = days.emplace_back();
    rows.read(d.day, d.test, d.platform, d.harm.flaky_failures, d.harm.builds_failed, d.harm.lost_ms, d.last_failure);
  }
  return days;
}

std::vector<PlatformStatus> list_platforms(Transaction& db) {
  std::vector<PlatformStatus> platforms;
  for (auto rows = db.query("SELECT platform, run, time FROM platforms WHERE project = ?1 ORDER BY platform");
       rows.next();) {
    auto& status = platforms.emplace_back();
    rows.read(status.platform, status.last_run, status.last_time);
  }
  return platforms;
}

}  // namespace deflake::storage
