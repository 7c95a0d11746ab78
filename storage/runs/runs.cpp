#include "storage/runs/runs.hpp"

#include "storage/door/findings.hpp"
#include "storage/packing.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/commits.hpp"

namespace deflake::storage {
namespace {

constexpr std::string_view run_columns =
    "commit_id, platform, variant, trunk, branch, pr, head, base, job, ci_run, attempt, log_url, shard, shards, "
    "partial, fixes, merged_pr, time, exit_code, repeat_count, isolated, list_version, list_mode, made_by, trusted, "
    "received, passed, failed, skipped, tests, failed_tests, unnamed_failures, usual_tests, ok, duration_ms, producer, "
    "unstable_issue, mainline, target, folder, finished, explained, whole, voided";
const auto run_fields = [](auto& r) {
  return std::tie(r.commit_id, r.platform, r.variant, r.change.trunk, r.change.branch, r.change.pr, r.head, r.base,
                  r.job, r.ci_run, r.attempt, r.log_url, r.shard, r.shards, r.partial, r.fixes, r.merged_pr, r.time,
                  r.exit_code, r.repeat, r.isolated, r.list_version, r.list_mode, r.by.name, r.by.trusted, r.received,
                  r.counts.passed, r.counts.failed, r.counts.skipped, r.tests, r.failed_tests, r.unnamed_failures,
                  r.usual_tests, r.ok, r.duration_ms, r.producer, r.unstable_issue, r.change.mainline, r.change.target,
                  r.folder, r.finished, r.explained, r.whole, r.voided);
};

template <class... Args>
std::vector<Run> select_runs(Transaction& db, std::string_view where, const Args&... args) {
  const auto sql = fmt::format(
      "SELECT id, (SELECT sha FROM commits c WHERE c.project = ?1 AND c.id = commit_id), "
      "(SELECT place FROM commits c WHERE c.project = ?1 AND c.id = commit_id), {} "
      "FROM runs WHERE project = ?1 AND {}",
      run_columns, where);
  return db.query(sql, args...).template all<Run>([](Run& run) {
    return std::tuple_cat(std::tie(run.id, run.commit, run.place), run_fields(run));
  });
}

template <class... Args>
std::vector<EarlierRun> select_earlier(Transaction& db, const Run& run, std::string_view where, const Args&... args) {
  const auto fields = [](EarlierRun& r) {
    return std::tie(r.tests, r.failed_tests, r.whole, r.id, r.commit, r.change.trunk, r.change.branch, r.change.pr,
                    r.base, r.place);
  };
  const auto sql = fmt::format(
      "SELECT tests, failed_tests, whole, id, commit_id, trunk, branch, pr, base, "
      "(SELECT place FROM commits c WHERE c.project = ?1 AND c.id = commit_id) FROM runs WHERE project = ?1 "
      "AND platform = ?2 AND job = ?3 AND variant = ?4 AND shards = ?5 AND shard = ?6 AND partial = 0 AND isolated = 0 "
      "AND trusted = 1 AND {}",
      where);
  return db.all<EarlierRun>(fields, sql, run.platform, run.job, run.variant, run.shards, run.shard, args...);
}

}  // namespace

std::optional<EarlierDelivery> find_delivery(Transaction& db, const Delivery& delivery) {
  auto rows = db.query(
      "SELECT id, CASE WHEN digest = ?3 THEN 1 ELSE 0 END FROM runs WHERE project = ?1 AND run_key = ?2 UNION ALL "
      "SELECT run, 1 FROM expired_keys WHERE project = ?1 AND run_key = ?2",
      delivery.key, delivery.content);
  if (!rows.next()) return std::nullopt;
  EarlierDelivery earlier;
  rows.read(earlier.run, earlier.same_content);
  earlier.expired = earlier.run <= db.project.expired_run;
  return earlier;
}

std::optional<Run> find_run(Transaction& db, RunId id) { return first_of(select_runs(db, "id = ?2", id)); }

std::vector<Run> runs_of_commit(Transaction& db, const std::string& sha) {
  auto runs =
      select_runs(db, "commit_id = ?2 AND voided IS NULL ORDER BY id", find_commit(db, sha).value_or(CommitId{}));
  for (auto& run : select_runs(db, "head = ?2 AND head <> '' AND voided IS NULL ORDER BY id", sha)) {
    if (run.commit != sha) runs.push_back(std::move(run));
  }
  return runs;
}

std::vector<Run> runs_of_pull_request(Transaction& db, std::int64_t number) {
  return select_runs(db, "pr = ?2 AND voided IS NULL ORDER BY id", number);
}

std::vector<Run> newest_runs_before(Transaction& db, RunId run, TimePoint time, std::int64_t limit) {
  return select_runs(db, "id < ?2 AND time <= ?3 AND trusted = 1 ORDER BY id DESC LIMIT ?4", run, time, limit);
}

std::vector<Run> pushes_after(Transaction& db, RunId run, DecisionId voided_after) {
  const auto fields = [](Run& one) {
    return std::tie(one.id, one.commit_id, one.head, one.change.pr, one.change.branch, one.by.trusted);
  };
  const auto sql = fmt::format(
      "SELECT max(id), commit_id, head, pr, branch, max(trusted) FROM runs WHERE project = ?1 AND (id > ?2 {}) "
      "GROUP BY commit_id, head, pr, branch ORDER BY 1 DESC",
      voided_after == DecisionId::highest() ? "AND ?3 > 0" : "OR voided > ?3");
  auto runs = db.all<Run>(fields, sql, run, voided_after);
  for (auto& one : runs) one.commit = sha_of(db, one.commit_id);
  return runs;
}

std::vector<EarlierRun> earlier_runs(Transaction& db, const Run& run, std::int64_t limit) {
  return select_earlier(db, run, "tests > 0 AND id < ?7 ORDER BY id DESC LIMIT ?8", run.id ? run.id : RunId::highest(),
                        limit);
}

std::vector<EarlierRun> earlier_runs_on(Transaction& db, const Run& run, CommitId commit) {
  // Without "tests > 0" the job's index does not apply, and so the commit's is used.
  return select_earlier(db, run, "commit_id = ?7 AND id < ?8 ORDER BY id DESC", commit, run.id);
}

std::optional<std::int64_t> earlier_number_of_shards(Transaction& db, const Run& run) {
  constexpr std::int64_t runs_to_search = 5000;
  return first_of(db.column<std::int64_t>(
      "SELECT shards FROM runs WHERE project = ?1 AND id > ?2 AND id < ?3 AND platform = ?4 AND variant = ?5 "
      "AND job = ?6 AND folder = ?7 AND shards <> ?8 AND trunk = 1 AND whole = 1 AND tests > 0 ORDER BY id DESC LIMIT "
      "1",
      run.id.value - runs_to_search, run.id, run.platform, run.variant, run.job, run.folder, run.shards));
}

std::vector<Run> recent_jobs(Transaction& db) {
  constexpr std::int64_t runs_to_search = 5000;
  const auto fields = [](Run& run) { return std::tie(run.platform, run.job, run.variant, run.shards, run.shard); };
  return db.all<Run>(
      fields,
      "SELECT DISTINCT platform, job, variant, shards, shard FROM (SELECT platform, job, variant, shards, shard, "
      "trusted FROM runs WHERE project = ?1 ORDER BY id DESC LIMIT ?2) newest WHERE trusted = 1",
      runs_to_search);
}

void insert_run(Transaction& db, const RunAnswer& answer, const Delivery& delivery) {
  TestSet tests;
  for (const auto& test : answer.flaky) tests.push_back(test.id);
  const Blob flaky{pack_test_set(tests)};
  const auto& run = answer.run;
  const auto fields = std::tuple_cat(std::tie(run.id, delivery.key, delivery.content, run.by.token, answer.problems,
                                              answer.warnings, flaky, answer.totals, answer.proofs),
                                     run_fields(run));
  static const auto sql = fmt::format(
      "INSERT INTO runs (project, id, run_key, digest, token, problems, warnings, flaky_tests, totals, proofs, {}) "
      "VALUES ({})",
      run_columns, placeholders(1 + std::tuple_size_v<decltype(fields)>));
  db.execute_tied(sql, fields);
  ++db.project.runs;
}

std::vector<ProofNote> proofs_of_run(Transaction& db, RunId id) {
  return db.scalar<std::vector<ProofNote>>("SELECT proofs FROM runs WHERE project = ?1 AND id = ?2", id).value();
}

RunAnswer outline_of_answer(Transaction& db, const Run& run) {
  RunAnswer answer{.run = run, .failures = outlines_of_failures(db, run)};
  if (auto rows = db.query("SELECT problems, proofs FROM runs WHERE project = ?1 AND id = ?2", run.id); rows.next())
    rows.read(answer.problems, answer.proofs);
  return answer;
}

std::optional<RunAnswer> load_answer(Transaction& db, RunId id, bool in_outline) {
  const auto run = find_run(db, id);
  if (!run) return std::nullopt;
  RunAnswer answer{.run = *run,
                   .failures = in_outline ? outlines_of_failures(db, *run) : judged_failures(db, id),
                   .decisions = decisions_of_run(db, id),
                   .findings = findings_of_run(db, *run)};
  Blob flaky;
  if (auto rows = db.query(
          "SELECT problems, warnings, flaky_tests, totals, proofs FROM runs WHERE project = ?1 AND id = ?2", id);
      rows.next()) {
    rows.read(answer.problems, answer.warnings, flaky, answer.totals, answer.proofs);
  }
  for (auto& [test_id, test] : find_tests(db, unpack_test_set(flaky.bytes))) answer.flaky.push_back(std::move(test));
  if (id <= db.project.expired_run)
    answer.warnings.emplace_back("This run has expired: of its failures, only the flakes are kept");
  if (run->voided) answer.voided = find_decision(db, *run->voided);
  return answer;
}

std::vector<Run> list_runs(Transaction& db, const RunQuery& query, const PageRequest& page) {
  const auto where = fmt::format(
      "id < ?2 AND (?4 = '' OR platform = ?4) AND (?5 = '' OR branch = ?5) AND ok = coalesce(?6, ok) AND {} "
      "ORDER BY id DESC LIMIT ?3",
      query.commit.empty() ? "?7 = 0" : "commit_id = ?7");
  return select_runs(db, where, page.after.value_or(INT64_MAX), page.limit + 1, query.platform, query.branch, query.ok,
                     find_commit(db, query.commit).value_or(CommitId{}));
}

std::set<Digest> known_fingerprints(Transaction& db, const std::vector<Digest>& fingerprints) {
  std::vector<Digest> known;
  db.query_in("SELECT digest FROM stamps WHERE project = ?1 AND digest IN", fingerprints,
              [&](Rows& rows) { rows.read(known.emplace_back()); });
  return {known.begin(), known.end()};
}

void insert_fingerprints(Transaction& db, const std::vector<Digest>& fingerprints, RunId run) {
  db.insert_all("stamps", fingerprints, [&](const Digest& fingerprint) { return values_of(fingerprint, run); });
}

}  // namespace deflake::storage
