#include "storage/insights/days.hpp"

namespace deflake::storage {

void add_to_days(Transaction& db, const RunTotals& totals, std::int64_t sign) {
  const auto row_of = [&](const TestDay& d) {
    return values_of(d.day, d.test, d.platform, sign * d.failures, sign * d.harm.flaky_failures,
                     sign * d.harm.builds_failed, sign * d.harm.lost_ms, d.last_failure, sign * d.harm.jobs_rerun);
  };
  db.insert_all("test_days AS d", totals.tests, row_of,
                "ON CONFLICT (project, day, test, platform) DO UPDATE SET failures = d.failures + excluded.failures, "
                "flaky_failures = d.flaky_failures + excluded.flaky_failures, "
                "builds_failed = d.builds_failed + excluded.builds_failed, lost_ms = d.lost_ms + excluded.lost_ms, "
                "jobs_rerun = d.jobs_rerun + excluded.jobs_rerun, last_failure = CASE WHEN d.last_failure > "
                "excluded.last_failure THEN d.last_failure ELSE "
                "excluded.last_failure END");
  const auto& [day, platform, a] = totals.platform;
  db.execute(
      "INSERT INTO platform_days AS d VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) "
      "ON CONFLICT (project, day, platform) DO UPDATE SET runs = d.runs + ?4, failed_runs = d.failed_runs + ?5, "
      "passed = d.passed + ?6, failed = d.failed + ?7, skipped = d.skipped + ?8, flaky_failures = d.flaky_failures + "
      "?9, "
      "builds_failed = d.builds_failed + ?10, builds_saved = d.builds_saved + ?11, lost_ms = d.lost_ms + ?12, "
      "jobs_rerun = d.jobs_rerun + ?13",
      day, platform, sign * a.runs, sign * a.failed_runs, sign * a.results.passed, sign * a.results.failed,
      sign * a.results.skipped, sign * a.harm.flaky_failures, sign * a.harm.builds_failed, sign * a.builds_saved,
      sign * a.harm.lost_ms, sign * a.harm.jobs_rerun);
}

void note_report(Transaction& db, const Run& run) {
  db.execute(
      "INSERT INTO platforms AS p VALUES (?1, ?2, ?3, ?4) "
      "ON CONFLICT (project, platform) DO UPDATE SET run = ?3, time = ?4 WHERE p.time <= ?4 OR p.time > ?5",
      run.platform, run.id, run.time, db.project.time);
}

std::vector<PlatformDay> platform_days(Transaction& db, Day first) {
  std::vector<PlatformDay> days;
  for (auto rows =
           db.query("SELECT day, platform, runs, failed_runs, builds_saved, passed, failed, skipped, flaky_failures, "
                    "builds_failed, lost_ms, jobs_rerun FROM platform_days WHERE project = ?1 AND day >= ?2 ORDER BY "
                    "day, platform",
                    first);
       rows.next();) {
    auto& [day, platform, a] = days.emplace_back();
    rows.read(day, platform, a.runs, a.failed_runs, a.builds_saved, a.results.passed, a.results.failed,
              a.results.skipped, a.harm.flaky_failures, a.harm.builds_failed, a.harm.lost_ms, a.harm.jobs_rerun);
  }
  return days;
}

std::vector<TestDay> flaky_test_days(Transaction& db, const std::string& platform, Day first) {
  const auto fields = [](TestDay& d) {
    return std::tie(d.day, d.test, d.platform, d.harm.flaky_failures, d.harm.builds_failed, d.harm.lost_ms,
                    d.harm.jobs_rerun, d.last_failure);
  };
  return db.all<TestDay>(
      fields,
      "SELECT day, test, platform, flaky_failures, builds_failed, lost_ms, jobs_rerun, last_failure FROM test_days "
      "WHERE project = ?1 AND day BETWEEN ?2 AND ?4 AND flaky_failures > 0 AND (?3 = '' OR platform = ?3)",
      first, platform, day_of(db.project.time));
}

std::vector<PlatformStatus> list_platforms(Transaction& db) {
  const auto fields = [](PlatformStatus& status) {
    return std::tie(status.platform, status.last_run, status.last_time);
  };
  return db.all<PlatformStatus>(fields,
                                "SELECT platform, run, time FROM platforms WHERE project = ?1 ORDER BY platform");
}

}  // namespace deflake::storage
