#include "storage/runs/failures.hpp"

#include "storage/runs/merges.hpp"
#include "util/text.hpp"

namespace deflake::storage {
namespace {

// Enough to decide by, and a bound on what a very flaky test costs each upload.
constexpr std::int64_t flakes_to_load = 200;
constexpr std::int64_t failures_to_load = 2000;

constexpr std::string_view failure_columns =
    "f.run, f.test, f.variant, f.attempts, f.signature, f.signatures, f.message, f.evidence, f.incident, f.standing, "
    "f.passed_in_suite, f.flakes, f.mismatch, f.infrastructure, f.broken, f.is_error, f.duration_ms";

// Calls `use` with the fields that `failure_columns` names.
template <class AnyFailure, class Use>
void with_failure_fields(AnyFailure& f, Use use) {
  use(f.run, f.test, f.variant, f.attempts, f.signature, f.signatures, f.message, f.reliable, f.incident, f.flakiness,
      f.passed_in_suite, f.flakes, f.mismatch, f.infrastructure, f.broken, f.is_error, f.duration_ms);
}

void read_failure(Rows& rows, Failure& failure) {
  with_failure_fields(failure, [&](auto&... fields) { rows.read(fields...); });
}

// `load` gives the newest of one test, first. This gives the newest of it and of those merged into it.
template <class Load>
auto over_lineage(Transaction& db, TestId test, Load load) {
  decltype(load(test)) all;
  for (const auto id : lineage_of(db, test)) {
    const auto known = std::ssize(all);
    std::ranges::move(load(id), std::back_inserter(all));
    std::inplace_merge(all.begin(), all.begin() + known, all.end(),
                       [](const auto& a, const auto& b) { return a.time > b.time; });
  }
  return all;
}

}  // namespace

void insert_failure(Transaction& db, const Run& run, const Failure& failure) {
  with_failure_fields(failure, [&](const auto&... fields) {
    static const auto sql = fmt::format("INSERT INTO failures (project, commit_id, platform, time, {}) VALUES ({})",
                                        replace_all(failure_columns, "f.", ""), placeholders(4 + sizeof...(fields)));
    db.execute(sql, run.commit_id, run.platform, run.time, fields...);
  });
}

void save_flakiness(Transaction& db, const Failure& failure) {
  db.execute(
      "UPDATE failures SET standing = ?5, passed_in_suite = ?6, flakes = ?7 "
      "WHERE project = ?1 AND run = ?2 AND test = ?3 AND variant = ?4",
      failure.run, failure.test, failure.variant, failure.flakiness, failure.passed_in_suite, failure.flakes);
}

void save_judgement(Transaction& db, const JudgedFailure& judged) {
  const auto& [test, failure, judgement] = judged;
  db.execute(
      "UPDATE failures SET cause = ?5, excused = ?6, reason = ?7, attempts_to_settle = ?8 "
      "WHERE project = ?1 AND run = ?2 AND test = ?3 AND variant = ?4",
      failure.run, test.id, failure.variant, judgement.cause, judgement.excused, judgement.reason,
      judgement.attempts_to_settle);
}

std::vector<JudgedFailure> judged_failures(Transaction& db, RunId run) {
  static const auto sql = fmt::format(
      "SELECT {}, f.cause, f.excused, f.reason, f.attempts_to_settle, t.id, t.suite, t.name, t.file, t.selector "
      "FROM failures f CROSS JOIN tests t WHERE f.project = ?1 AND f.run = ?2 AND t.project = ?1 AND t.id = f.test "
      "ORDER BY f.test, f.variant",
      failure_columns);
  std::vector<JudgedFailure> failures;
  for (auto rows = db.query(sql, run); rows.next();) {
    auto& [test, failure, judgement] = failures.emplace_back();
    read_failure(rows, failure);
    rows.read(judgement.cause, judgement.excused, judgement.reason, judgement.attempts_to_settle);
    rows.read(test.id, test.suite, test.name, test.file, test.selector);
  }
  return failures;
}

std::vector<std::pair<Failure, TestResult>> failures_in_scope(Transaction& db, const Scope& scope, TestId test,
                                                              RunId from) {
  static const auto sql = fmt::format(
      "SELECT {}, r.time, r.attempt, r.job, r.ci_run FROM failures f CROSS JOIN runs r "
      "WHERE f.project = ?1 AND f.commit_id = ?2 AND f.platform = ?3 AND f.variant = ?4 AND f.test = ?5 "
      "AND f.run >= ?6 AND f.evidence = 1 AND r.project = ?1 AND r.id = f.run ORDER BY f.run",
      failure_columns);
  std::vector<std::pair<Failure, TestResult>> failures;
  for (auto rows = db.query(sql, scope.commit, scope.platform, scope.variant, test,
                            std::max(from, db.project.expired_run.next()));
       rows.next();) {
    auto& [failure, result] = failures.emplace_back();
    read_failure(rows, failure);
    result = {.run = failure.run, .attempts = failure.attempts, .incident = failure.is_machines_fault()};
    rows.read(result.time, result.attempt, result.job, result.ci_run);
  }
  return failures;
}

std::optional<Failure> find_failure(Transaction& db, RunId run, TestId test, const std::string& variant) {
  static const auto sql = fmt::format(
      "SELECT {} FROM failures f WHERE project = ?1 AND run = ?2 AND test = ?3 AND variant = ?4", failure_columns);
  std::optional<Failure> failure;
  if (auto rows = db.query(sql, run, test, variant); rows.next()) read_failure(rows, failure.emplace());
  return failure;
}

std::vector<std::pair<std::string, Failure>> unsettled_failures(Transaction& db, CommitId commit, TestId test) {
  static const auto sql = fmt::format(
      "SELECT {}, platform FROM failures f WHERE project = ?1 AND commit_id = ?2 AND test = ?3 "
      "AND evidence = 1 AND standing <> 'flaky' ORDER BY platform, variant, run LIMIT ?4",
      failure_columns);
  std::vector<std::pair<std::string, Failure>> failures;
  for (auto rows = db.query(sql, commit, test, flakes_to_load); rows.next();) {
    auto& [platform, failure] = failures.emplace_back();
    read_failure(rows, failure);
    rows.read(platform);
  }
  return failures;
}

void mark_broken(Transaction& db, const TrunkStreak& streak) {
  db.execute(
      "UPDATE failures SET broken = 1 WHERE project = ?1 AND test = ?2 AND time >= ?3 AND platform = ?4 "
      "AND variant = ?5 AND signature = ?6",
      streak.test, streak.first_time, streak.platform, streak.variant, streak.signature);
}

std::vector<Occurrence> recent_failures(Transaction& db, TestId test, const HistoryQuery& query) {
  static const auto sql = fmt::format(
      "SELECT {}, c.sha, f.platform, r.trunk, r.branch, r.pr, f.time, r.job, r.log_url, r.producer, r.ok, "
      "f.standing = 'flaky' OR f.cause = 'known_flake' FROM failures f CROSS JOIN runs r CROSS JOIN commits c "
      "WHERE f.project = ?1 AND f.test = ?2 AND f.evidence = 1 AND (?3 = '' OR f.platform = ?3) "
      "AND r.project = ?1 AND r.id = f.run AND r.trunk >= ?4 AND c.project = ?1 AND c.id = f.commit_id "
      "ORDER BY f.time DESC, f.run DESC, f.variant DESC LIMIT ?5",
      failure_columns);
  return over_lineage(db, test, [&](TestId id) {
    std::vector<Occurrence> failures;
    for (auto rows = db.query(sql, id, query.platform, query.trunk_only, failures_to_load); rows.next();) {
      auto& o = failures.emplace_back();
      read_failure(rows, o.failure);
      rows.read(o.commit, o.platform, o.change.trunk, o.change.branch, o.change.pr, o.time, o.job, o.log_url,
                o.producer, o.run_ok, o.flaky);
    }
    return failures;
  });
}

std::optional<Onset> first_flake(Transaction& db, TestId test, const std::string& platform) {
  auto rows = db.query(
      "SELECT c.sha, f.platform, f.time FROM failures f CROSS JOIN commits c WHERE f.project = ?1 AND f.test = ?2 "
      "AND f.flakes > 0 AND (?3 = '' OR f.platform = ?3) AND c.project = ?1 AND c.id = f.commit_id "
      "ORDER BY f.time, f.run LIMIT 1",
      test, platform);
  if (!rows.next()) return std::nullopt;
  Onset onset;
  rows.read(onset.commit, onset.platform, onset.time);
  return onset;
}

std::vector<PastFailure> recent_flakes(Transaction& db, TestId test, const std::string& platform, TimePoint since) {
  static const auto sql = fmt::format(
      "SELECT {}, f.commit_id, c.sha, f.platform, r.trunk, r.branch, r.pr, f.time, t.passes, "
      "t.failures - t.incident_failures FROM failures f CROSS JOIN runs r CROSS JOIN commits c CROSS JOIN tallies t "
      "WHERE f.project = ?1 AND f.test = ?2 AND f.flakes > 0 AND f.broken = 0 AND f.time >= ?4 AND (?3 = '' OR "
      "f.platform = ?3) "
      "AND r.project = ?1 AND r.id = f.run AND c.project = ?1 AND c.id = f.commit_id "
      "AND t.project = ?1 AND t.commit_id = f.commit_id AND t.platform = f.platform AND t.variant = f.variant "
      "AND t.test = f.test ORDER BY f.time DESC, f.run DESC, f.variant DESC LIMIT ?5",
      failure_columns);
  return over_lineage(db, test, [&](TestId id) {
    std::vector<PastFailure> flakes;
    for (auto rows = db.query(sql, id, platform, since, flakes_to_load); rows.next();) {
      auto& past = flakes.emplace_back();
      read_failure(rows, past.failure);
      rows.read(past.commit_id, past.commit, past.platform, past.change.trunk, past.change.branch, past.change.pr,
                past.time, past.passes_on_commit, past.failures_on_commit);
    }
    return flakes;
  });
}

}  // namespace deflake::storage
