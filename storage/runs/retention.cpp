#include "storage/runs/retention.hpp"

#include "storage/causes/recipes.hpp"
#include "storage/packing.hpp"
#include "storage/runs/test_ids.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t runs_at_once = 5;
constexpr std::int64_t rows_at_once = 500;
constexpr std::size_t members_at_once = 200'000;
constexpr std::int64_t tests_to_sweep = 100;
constexpr std::int64_t sets_at_once = 200;

// Returns how many it took.
std::int64_t expire_failures(Transaction& db, RunId run) {
  struct Row {
    TestId test;
    std::string variant;
    SignatureId signature;
    CommitId commit;
    std::string platform;
    TimePoint time;
  };
  std::vector<Row> found;
  for (auto rows = db.query(
           "SELECT test, variant, signature, commit_id, platform, time FROM failures WHERE project = ?1 AND run = ?2 "
           "AND (evidence = 0 OR incident IS NOT NULL OR (standing = 'unsettled' AND cause <> 'known_flake')) LIMIT ?3",
           run, rows_at_once);
       rows.next();) {
    auto& row = found.emplace_back();
    rows.read(row.test, row.variant, row.signature, row.commit, row.platform, row.time);
  }
  for (const auto& [test, variant, signature, commit, platform, time] : found) {
    db.execute("DELETE FROM failures WHERE project = ?1 AND run = ?2 AND test = ?3 AND variant = ?4", run, test,
               variant);
    db.execute("DELETE FROM samples WHERE project = ?1 AND test = ?2 AND signature = ?3 AND run = ?4", test, signature,
               run);
    db.execute(
        "DELETE FROM tallies WHERE project = ?1 AND commit_id = ?2 AND platform = ?3 AND variant = ?4 AND test = ?5 "
        "AND last_failure <= ?6 AND (passes = 0 OR failures = incident_failures)",
        commit, platform, variant, test, time);
    db.execute(
        "DELETE FROM trunk_streaks WHERE project = ?1 AND platform = ?2 AND test = ?3 AND variant = ?4 AND last_run = "
        "?5",
        platform, test, variant, run);
  }
  return std::ssize(found);
}

void expire_sets(Transaction& db, RunId run) {
  const auto sets = db.column<TestSetId>(
      "SELECT test_set FROM set_uses WHERE project = ?1 AND run = ?2 AND test_set IN ("
      "SELECT ran FROM run_parts WHERE project = ?1 AND run = ?2 UNION "
      "SELECT skipped FROM run_parts WHERE project = ?1 AND run = ?2)",
      run);
  for (const auto set : sets) {
    db.execute("DELETE FROM test_sets WHERE project = ?1 AND id = ?2", set);
    db.execute("DELETE FROM set_uses WHERE project = ?1 AND test_set = ?2", set);
  }
}

void expire_rest(Transaction& db, RunId run) {
  expire_sets(db, run);
  delete_recipe(db, run);
  for (const auto* table : {"run_parts", "stamps", "signatures", "platforms", "findings", "renames"})
    db.execute(fmt::format("DELETE FROM {} WHERE project = ?1 AND run = ?2", table), run);
  const bool is_referred_to = db.exists(
      "SELECT 1 WHERE EXISTS (SELECT 1 FROM failures WHERE project = ?1 AND run = ?2) "
      "OR EXISTS (SELECT 1 FROM decisions WHERE project = ?1 AND run = ?2) "
      "OR EXISTS (SELECT 1 FROM incidents WHERE project = ?1 AND run = ?2)",
      run);
  if (is_referred_to)
    return db.execute("UPDATE runs SET flaky_tests = ?3, totals = '[]' WHERE project = ?1 AND id = ?2", run,
                      Blob{pack_test_set({})});
  db.execute("INSERT INTO expired_keys SELECT project, run_key, id FROM runs WHERE project = ?1 AND id = ?2", run);
  db.execute("DELETE FROM runs WHERE project = ?1 AND id = ?2", run);
}

// The oldest run that still has its detail, if it ran before this time.
std::optional<RunId> next_to_expire(Transaction& db, TimePoint before) {
  return db.scalar<RunId>(
      "SELECT id FROM (SELECT id, time FROM runs WHERE project = ?1 AND id > ?2 ORDER BY id LIMIT 1) oldest WHERE time "
      "< ?3",
      db.project.expired_run, before);
}

// The unused among the next few.
std::vector<TestId> next_unused(Transaction& db, TestCensus& census) {
  const auto end = census.end;
  auto tests = db.column<TestId>("SELECT id FROM tests WHERE project = ?1 AND id > ?2 AND id < ?3 ORDER BY id LIMIT ?4",
                                 census.last_swept, end, tests_to_sweep);
  census.last_swept = tests.empty() ? end : tests.back();
  std::erase_if(tests, [&](TestId test) {
    return census.used.at(test) ||
           db.exists(
               "SELECT 1 WHERE EXISTS (SELECT 1 FROM failures WHERE project = ?1 AND test = ?2) "
               "OR EXISTS (SELECT 1 FROM quarantines WHERE project = ?1 AND test = ?2) "
               "OR EXISTS (SELECT 1 FROM decisions WHERE project = ?1 AND test = ?2) "
               "OR EXISTS (SELECT 1 FROM merges WHERE project = ?1 AND test = ?2) "
               "OR EXISTS (SELECT 1 FROM merges WHERE project = ?1 AND successor = ?2)",
               test);
  });
  return tests;
}

}  // namespace

std::optional<Day> first_of_last_days(Transaction& db, std::int64_t days) {
  return db.scalar<Day>("SELECT DISTINCT day FROM platform_days WHERE project = ?1 ORDER BY day DESC LIMIT 1 OFFSET ?2",
                        days - 1);
}

bool has_run_before(Transaction& db, TimePoint time) { return next_to_expire(db, time).has_value(); }

bool expire_runs(Transaction& db, TimePoint before) {
  auto& project = db.project;
  std::int64_t runs = 0;
  for (std::int64_t rows = 0; runs < runs_at_once && rows < rows_at_once; ++runs) {
    const auto run = next_to_expire(db, before);
    if (!run) break;
    project.kept_since = std::max(project.kept_since, before);
    const auto taken = expire_failures(db, *run);
    rows += taken;
    if (taken < rows_at_once) expire_rest(db, project.expired_run = *run);
  }
  return runs > 0;
}

bool has_totals_before(Transaction& db, Day day) {
  return db.exists("SELECT 1 FROM platform_days WHERE project = ?1 AND day < ?2 LIMIT 1", day);
}

bool expire_totals(Transaction& db, Day before) {
  if (!has_totals_before(db, before)) return false;
  db.execute(
      "DELETE FROM test_days WHERE project = ?1 AND (day, test, platform) IN "
      "(SELECT day, test, platform FROM test_days WHERE project = ?1 AND day < ?2 LIMIT ?3)",
      before, rows_at_once);
  if (!db.exists("SELECT 1 FROM test_days WHERE project = ?1 AND day < ?2 LIMIT 1", before))
    db.execute("DELETE FROM platform_days WHERE project = ?1 AND day < ?2", before);
  return true;
}

bool count_used_tests(Transaction& db, TestCensus& census) {
  std::size_t members = 0;
  std::int64_t sets = 0;
  for (auto rows = db.query("SELECT id, members FROM test_sets WHERE project = ?1 AND id > ?2 ORDER BY id LIMIT ?3",
                            census.last_set, sets_at_once);
       rows.next();) {
    Blob packed;
    rows.read(census.last_set, packed);
    const auto tests = unpack_test_set(packed.bytes);
    for (const auto test : tests) census.used[test] = true;
    if ((members += tests.size()) >= members_at_once || ++sets == sets_at_once) return true;
  }
  // A test that comes into the totals later does so with a set.
  const auto day = db.scalar<Day>("SELECT min(day) FROM test_days WHERE project = ?1 AND day > ?2",
                                  census.last_day.value_or(INT64_MIN));
  if (!day) return false;
  for (const auto test : db.column<TestId>("SELECT DISTINCT test FROM test_days WHERE project = ?1 AND day = ?2", *day))
    census.used[test] = true;
  census.last_day = day;
  return true;
}

bool finds_unused_test(Transaction& db, TestCensus& census) {
  const auto unused = next_unused(db, census);
  if (!unused.empty()) census.last_swept = TestId{unused.front().value - 1};
  return !unused.empty();
}

void drop_unused_tests(Transaction& db, TestCensus& census) {
  const auto unused = next_unused(db, census);
  db.execute_in("DELETE FROM flaky_tests WHERE project = ?1 AND test IN", unused);
  drop_tests(db, unused);
}

}  // namespace deflake::storage
