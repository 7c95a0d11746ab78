#include "storage/runs/run_parts.hpp"

#include "storage/packing.hpp"
#include "storage/runs/test_sets.hpp"

namespace deflake::storage {
namespace {

// The distinct sets that reliably ran in a scope and may have some of `tests`. They are found by skipping through the
// index, as many runs share few sets.
std::vector<TestSetId> sets_in(Transaction& db, const Scope& scope, const TestSet& tests, bool isolated_too) {
  if (tests.empty()) return {};
  return db.column<TestSetId>(
      "WITH RECURSIVE s (ran) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT ("
      "SELECT p.ran FROM run_parts p WHERE p.project = ?1 AND p.commit_id = ?2 AND p.platform = ?3 "
      "AND p.variant = ?4 AND p.ran > s.ran ORDER BY p.ran LIMIT 1) FROM s WHERE s.ran IS NOT NULL) "
      "SELECT ran FROM s WHERE ran > 0 "
      "AND (SELECT t.last_test >= ?5 AND t.first_test <= ?6 FROM test_sets t WHERE t.project = ?1 AND t.id = s.ran) "
      "AND (SELECT 1 FROM run_parts p WHERE p.project = ?1 AND p.commit_id = ?2 AND p.platform = ?3 "
      "AND p.variant = ?4 AND p.ran = s.ran AND p.evidence = 1 AND p.isolated <= ?7 LIMIT 1) = 1 ORDER BY ran",
      scope.commit, scope.platform, scope.variant, tests.front(), tests.back(), isolated_too);
}

void add_executions(Transaction& db, const Scope& scope, TestSetId set, const TestSet& tests, std::int64_t newest,
                    std::map<TestId, std::vector<TestResult>>& found) {
  for (auto rows = db.query("SELECT r.id, r.time, r.attempt, r.job, r.ci_run, p.isolated, p.repeats "
                            "FROM run_parts p CROSS JOIN runs r WHERE p.project = ?1 AND p.commit_id = ?2 "
                            "AND p.platform = ?3 AND p.variant = ?4 AND p.ran = ?5 AND p.evidence = 1 "
                            "AND r.project = ?1 AND r.id = p.run ORDER BY p.run DESC, p.part DESC LIMIT ?6",
                            scope.commit, scope.platform, scope.variant, set, newest);
       rows.next();) {
    TestResult result;
    bool isolated = false;
    std::optional<Blob> packed;
    rows.read(result.run, result.time, result.attempt, result.job, result.ci_run, isolated, packed);
    const auto repeats = packed ? unpack_repeats(packed->bytes) : std::map<TestId, std::int64_t>{};
    for (const auto test : tests) {
      result.attempts.assign(executions_of(repeats, test), isolated ? 'p' : 'P');
      found[test].push_back(result);
    }
  }
}

}  // namespace

void insert_run_parts(Transaction& db, const Run& run, std::span<const RunPart> parts) {
  std::int64_t number = 0;
  db.insert_all("run_parts", parts, [&](const RunPart& part) {
    const auto ran = store_test_set(db, part.ran);
    const auto skipped = store_test_set(db, part.skipped);
    const auto repeats = part.repeats.empty() ? std::nullopt : std::optional{Blob{pack_repeats(part.repeats)}};
    return values_of(run.id, number++, run.commit_id, run.platform, part.variant, part.isolated, part.reliable, ran,
                     skipped, repeats, Blob{pack_durations(part.durations_ms)});
  });
}

std::vector<RunPart> load_run_parts(Transaction& db, RunId run) {
  std::vector<RunPart> parts;
  for (auto rows = db.query("SELECT variant, isolated, evidence, ran, skipped, repeats FROM run_parts "
                            "WHERE project = ?1 AND run = ?2 ORDER BY part",
                            run);
       rows.next();) {
    auto& part = parts.emplace_back();
    std::optional<TestSetId> ran;
    std::optional<TestSetId> skipped;
    std::optional<Blob> repeats;
    rows.read(part.variant, part.isolated, part.reliable, ran, skipped, repeats);
    if (ran) part.ran = *load_test_set(db, *ran);
    if (skipped) part.skipped = *load_test_set(db, *skipped);
    if (repeats) part.repeats = unpack_repeats(repeats->bytes);
  }
  return parts;
}

TestSet tests_run_in(Transaction& db, const Scope& scope, const TestSet& tests, bool isolated_too) {
  TestSet found;
  for (const auto set : sets_in(db, scope, tests, isolated_too))
    std::ranges::copy(intersect(tests, *load_test_set(db, set)), std::back_inserter(found));
  return as_set(std::move(found));
}

std::map<TestId, std::vector<TestResult>> find_executions(Transaction& db, const Scope& scope, const TestSet& tests,
                                                          std::int64_t newest) {
  std::map<TestId, std::vector<TestResult>> found;
  for (const auto set : sets_in(db, scope, tests, true)) {
    const auto present = intersect(tests, *load_test_set(db, set));
    if (!present.empty()) add_executions(db, scope, set, present, newest, found);
  }
  return found;
}

}  // namespace deflake::storage
