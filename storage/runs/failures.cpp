#include "storage/runs/failures.hpp"

#include <iterator>

#include "detectors/flakes/flakes.hpp"
#include "storage/flakes/flaky_tests.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::storage {
namespace {

// Enough to decide by, and a bound on what a very flaky test costs each upload.
constexpr std::int64_t flakes_to_load = 200;
constexpr std::int64_t failures_to_load = 2000;
constexpr std::int64_t streak_failures_to_load = 7;

constexpr std::string_view failure_columns =
    "f.run, f.test, f.variant, f.attempts, f.signature, f.signatures, f.message, f.evidence, f.incident, f.standing, "
    "f.passed_in_suite, f.flakes, f.mismatch, f.infrastructure, f.broken, f.is_error, f.duration_ms";
const auto failure_fields = [](auto& f) {
  return std::tie(f.run, f.test, f.variant, f.attempts, f.signature, f.signatures, f.message, f.reliable, f.incident,
                  f.flakiness, f.passed_in_suite, f.flakes, f.mismatch, f.infrastructure, f.broken, f.is_error,
                  f.duration_ms);
};

constexpr std::string_view newest_first = "ORDER BY f.time DESC, f.run DESC, f.variant DESC";

enum class With {
  nothing,
  particulars,
  counts
};  // The counts are those of a flake's commit, and come with particulars.

// Of the reliable ones.
std::string query_of_past(With with, std::string_view where) {
  const bool counted = with == With::counts;
  return fmt::format(
      "SELECT {}, f.commit_id, c.sha, f.platform, r.trunk, r.branch, r.pr, r.mainline, f.time, r.attempt, r.job, "
      "r.ci_run, r.log_url, r.producer, r.duration_ms, r.isolated, r.ok, f.excused, f.cause{}{} "
      "FROM failures f CROSS JOIN runs r CROSS JOIN commits c {} f.project = ?1 AND f.evidence = 1 "
      "AND r.project = ?1 AND r.id = f.run AND c.project = ?1 AND c.id = f.commit_id AND {}",
      failure_columns, with == With::nothing ? "" : ", f.particulars",
      counted ? ", t.passes, t.failures - t.incident_failures" : "",
      counted ? "CROSS JOIN tallies t WHERE t.project = ?1 AND t.commit_id = f.commit_id AND t.platform = f.platform "
                "AND t.variant = f.variant AND t.test = f.test AND"
              : "WHERE",
      where);
}

void read_past(Rows& rows, With with, PastFailure& p) {
  Cause cause{};
  rows.read_tied(failure_fields(p.failure));
  rows.read(p.commit_id, p.commit, p.platform, p.change.trunk, p.change.branch, p.change.pr, p.change.mainline, p.time,
            p.attempt, p.job, p.ci_run, p.log_url, p.producer, p.run_ms, p.isolated, p.run_ok, p.excused, cause);
  if (with != With::nothing) rows.read(p.failure.particulars);
  if (with == With::counts) rows.read(p.passes_on_commit, p.failures_on_commit);
  p.flaky = detectors::is_flaky(p.failure.flakiness, cause);
}

template <With with = With::nothing, class... Args>
std::vector<PastFailure> select_past(Transaction& db, std::string_view where, const Args&... args) {
  std::vector<PastFailure> found;
  for (auto rows = db.query(query_of_past(with, where), args...); rows.next();)
    read_past(rows, with, found.emplace_back());
  return found;
}

const auto judged_fields = [](auto& judged) {
  auto& j = judged.judgement;
  return std::tuple_cat(failure_fields(judged.failure),
                        std::tie(j.cause, j.excused, j.reason, j.attempts_to_settle, j.missing));
};
constexpr std::string_view judgement_columns = "f.cause, f.excused, f.reason, f.attempts_to_settle, f.missing_proof";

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

std::string pack_particulars(const Failure& failure) { return to_json_column(failure.particulars); }

void insert_failures(Transaction& db, const Run& run, std::span<const JudgedFailure> failures,
                     std::span<const std::string> particulars) {
  static const auto into = replace_all(fmt::format("failures (project, commit_id, platform, time, particulars, {}, {})",
                                                   failure_columns, judgement_columns),
                                       "f.", "");
  TestSet flaky;
  db.insert_all(into, failures, [&](const JudgedFailure& judged) {
    if (judged.failure.flakes > 0) flaky.push_back(judged.failure.test);
    const auto& its_particulars = particulars[&judged - failures.data()];
    return std::apply(
        [&](const auto&... each) { return values_of(run.commit_id, run.platform, run.time, its_particulars, each...); },
        judged_fields(judged));
  });
  note_flakes_changed(db, as_set(std::move(flaky)));
}

void save_flakiness(Transaction& db, std::span<const Failure> failures) {
  std::map<std::tuple<RunId, std::string, Flakiness, bool, std::int64_t>, TestSet> alike;
  TestSet flaky;
  for (const auto& f : failures) {
    alike[{f.run, f.variant, f.flakiness, f.passed_in_suite, f.flakes}].push_back(f.test);
    if (!f.is_machines_fault()) flaky.push_back(f.test);
  }
  for (const auto& [key, tests] : alike) {
    const auto& [run, variant, flakiness, passed_in_suite, flakes] = key;
    db.execute_in(
        "UPDATE failures SET standing = ?4, passed_in_suite = ?5, flakes = ?6 "
        "WHERE project = ?1 AND run = ?2 AND variant = ?3 AND test IN",
        tests, run, variant, flakiness, passed_in_suite, flakes);
  }
  note_flakes_changed(db, as_set(std::move(flaky)));
}

std::vector<JudgedFailure> judged_failures(Transaction& db, RunId run) {
  static const auto sql = fmt::format(
      "SELECT {}, {}, t.id, t.suite, t.name, t.file, t.selector, t.folder "
      "FROM failures f CROSS JOIN tests t WHERE f.project = ?1 AND f.run = ?2 AND t.project = ?1 AND t.id = f.test "
      "ORDER BY f.test, f.variant",
      failure_columns, judgement_columns);
  return db.query(sql, run).all<JudgedFailure>([](JudgedFailure& judged) {
    auto& t = judged.test;
    return std::tuple_cat(judged_fields(judged), std::tie(t.id, t.suite, t.name, t.file, t.selector, t.folder));
  });
}

std::vector<JudgedFailure> outlines_of_failures(Transaction& db, const Run& run) {
  std::vector<JudgedFailure> outlines;
  outlines.reserve(run.failed_tests);
  for (auto rows = db.query(
           "SELECT test, variant, attempts, evidence, incident, infrastructure, standing, duration_ms, is_error, "
           "passed_in_suite, signature, cause, excused FROM failures WHERE project = ?1 AND run = ?2 ORDER BY test, "
           "variant",
           run.id);
       rows.next();) {
    auto& [test, f, judgement] = outlines.emplace_back();
    rows.read(f.test, f.variant, f.attempts, f.reliable, f.incident, f.infrastructure, f.flakiness, f.duration_ms,
              f.is_error, f.passed_in_suite, f.signature, judgement.cause, judgement.excused);
    f.run = run.id;
    test.id = f.test;
  }
  return outlines;
}

void fill_in_failures(Transaction& db, std::span<JudgedFailure* const> outlines) {
  static const auto sql =
      fmt::format("SELECT {}, {}, f.particulars FROM failures f WHERE f.project = ?1 AND f.run = ?2 AND f.test IN",
                  failure_columns, judgement_columns);
  std::map<RunId, std::map<std::pair<TestId, std::string>, JudgedFailure*>> by_run;
  TestSet all;
  for (auto* outline : outlines) {
    by_run[outline->failure.run][{outline->failure.test, outline->failure.variant}] = outline;
    all.push_back(outline->failure.test);
  }
  const auto names = find_tests(db, as_set(std::move(all)));
  for (const auto& of_run : by_run) {
    const auto& wanted = of_run.second;
    TestSet tests;
    for (const auto& [key, outline] : wanted) tests.push_back(key.first);
    const auto fill = [&](Rows& rows) {
      JudgedFailure judged;
      rows.read_tied(judged_fields(judged));
      rows.read(judged.failure.particulars);
      judged.test = names.at(judged.failure.test);
      if (const auto found = wanted.find({judged.failure.test, judged.failure.variant}); found != wanted.end())
        *found->second = std::move(judged);
    };
    db.query_in(sql, as_set(std::move(tests)), fill, of_run.first);
  }
}

std::vector<Failure> failures_of_other_shards(Transaction& db, const Run& run) {
  std::vector<Failure> failures;
  for (auto& past :
       select_past(db,
                   "f.commit_id = ?2 AND f.platform = ?3 AND r.variant = ?4 AND r.ci_run = ?5 AND r.shards = ?6 "
                   "AND r.shard <> ?7 ORDER BY f.test, f.variant, f.run LIMIT ?8",
                   run.commit_id, run.platform, run.variant, run.ci_run, run.shards, run.shard, failures_to_load))
    failures.push_back(std::move(past.failure));
  return failures;
}

void move_to_incident(Transaction& db, const Run& run, const Failure& failure, IncidentId incident) {
  db.execute(
      "UPDATE failures SET incident = ?5, flakes = 0 WHERE project = ?1 AND run = ?2 AND test = ?3 AND variant = ?4",
      failure.run, failure.test, failure.variant, incident);
  if (failure.is_machines_fault()) return;
  if (failure.flakes > 0) note_flakes_changed(db, {failure.test});
  db.execute(
      "UPDATE tallies SET incident_failures = incident_failures + ?6 WHERE project = ?1 AND commit_id = ?2 "
      "AND platform = ?3 AND variant = ?4 AND test = ?5",
      run.commit_id, run.platform, failure.variant, failure.test, failures_in(failure.attempts));
}

std::map<TestId, std::vector<PastFailure>> failures_in_scope(Transaction& db, const Scope& scope, const TestSet& tests,
                                                             RunId from) {
  static const auto sql = query_of_past(
      With::particulars, "f.commit_id = ?2 AND f.platform = ?3 AND f.variant = ?4 AND f.run + 0 >= ?5 AND f.test IN");
  std::map<TestId, std::vector<PastFailure>> found;
  const auto add = [&](Rows& rows) {
    PastFailure past;
    read_past(rows, With::particulars, past);
    found[past.failure.test].push_back(std::move(past));
  };
  db.query_in(sql, tests, add, scope.commit, scope.platform, scope.variant,
              std::max(from, db.project.expired_run.next()));
  for (auto& [test, failures] : found)
    std::ranges::sort(failures, {}, [](const PastFailure& past) { return past.failure.run; });
  return found;
}

std::vector<PastFailure> unsettled_failures(Transaction& db, CommitId commit, TestId test) {
  return select_past(
      db, "f.commit_id = ?2 AND f.test = ?3 AND f.standing <> 'flaky' ORDER BY f.platform, f.variant, f.run LIMIT ?4",
      commit, test, flakes_to_load);
}

std::vector<PastFailure> failures_since(Transaction& db, TestId test, const std::string& platform, TimePoint since) {
  return select_past(db, "f.test = ?2 AND f.time >= ?3 AND (?4 = '' OR f.platform = ?4)", test, since, platform);
}

TestSet tests_failed_in(Transaction& db, RunId run) {
  return db.column<TestId>(
      "SELECT DISTINCT test FROM failures WHERE project = ?1 AND run = ?2 AND incident IS NULL ORDER BY test LIMIT "
      "1000",
      run);
}

void mark_broken(Transaction& db, const TrunkStreak& streak, bool broken) {
  db.execute(
      "UPDATE failures SET broken = ?7 WHERE project = ?1 AND test = ?2 AND time >= ?3 AND platform = ?4 "
      "AND variant = ?5 AND signature = ?6 "
      "AND (SELECT r.mainline FROM runs r WHERE r.project = ?1 AND r.id = failures.run) = ''",
      streak.test, streak.first_time, streak.platform, streak.variant, streak.signature, broken);
  note_flakes_changed_if_any(db, streak.test);
}

std::vector<PastFailure> recent_failures(Transaction& db, TestId test, const HistoryQuery& query) {
  static const auto where =
      fmt::format("f.test = ?2 AND (?3 = '' OR f.platform = ?3) AND r.trunk >= ?4 {} LIMIT ?5", newest_first);
  return over_lineage(db, test, [&](TestId id) {
    return select_past(db, where, id, query.platform, query.trunk_only, failures_to_load);
  });
}

std::optional<Onset> first_flake(Transaction& db, TestId test, const std::string& platform) {
  const auto first = first_of(
      select_past(db, "f.test = ?2 AND f.flakes > 0 AND (?3 = '' OR f.platform = ?3) ORDER BY f.time, f.run LIMIT 1",
                  test, platform));
  return first ? std::optional{Onset{false, first->commit, first->platform, first->time}} : std::nullopt;
}

std::vector<PastFailure> recent_flakes(Transaction& db, TestId test, const std::string& platform, TimePoint since,
                                       const std::optional<std::string>& mainline) {
  static const auto where = fmt::format(
      "f.test = ?2 AND f.flakes > 0 AND f.broken = 0 AND f.time >= ?4 AND (?3 = '' OR f.platform = ?3) "
      "AND coalesce(?6, r.mainline) = r.mainline {} LIMIT ?5",
      newest_first);
  return over_lineage(db, test, [&](TestId id) {
    return select_past<With::counts>(db, where, id, platform, since, flakes_to_load, mainline);
  });
}

std::vector<PastFailure> failures_of_streak(Transaction& db, const TrunkStreak& streak, RunId before) {
  static const auto where = fmt::format(
      "f.test = ?2 AND f.time >= ?3 AND f.platform = ?4 AND f.variant = ?5 AND f.run < ?6 AND r.trunk = 1 {} LIMIT ?7",
      newest_first);
  return select_past<With::particulars>(db, where, streak.test, streak.first_time, streak.platform, streak.variant,
                                        before, streak_failures_to_load);
}

}  // namespace deflake::storage
