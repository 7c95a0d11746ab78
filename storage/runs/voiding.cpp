#include "storage/runs/voiding.hpp"

#include "storage/trunk/commits.hpp"

namespace deflake::storage {
namespace {

void find_last_run_again(Transaction& db, const Run& run) {
  if (!db.exists("SELECT 1 FROM platforms WHERE project = ?1 AND platform = ?2 AND run = ?3", run.platform, run.id))
    return;
  db.execute("DELETE FROM platforms WHERE project = ?1 AND platform = ?2", run.platform);
  db.execute(
      "INSERT INTO platforms SELECT project, platform, id, time FROM (SELECT project, platform, id, time FROM runs "
      "WHERE project = ?1 AND id > ?3 AND platform || '' = ?2 AND trusted = 1 ORDER BY id DESC LIMIT 1000) newest "
      "ORDER BY time DESC, id DESC LIMIT 1",
      run.platform, db.project.expired_run);
}

}  // namespace

std::vector<RunId> runs_to_void(Transaction& db, const VoidRequest& request, const std::optional<Token>& token) {
  // An early release kept only the name of a run's token.
  const auto sender = token.value_or(Token{});
  return db.column<RunId>(
      "SELECT id FROM runs WHERE project = ?1 AND id > ?2 AND voided IS NULL AND received >= ?3 "
      "AND (coalesce(?4, job) = job OR substr(job, 1, length(?4) + 2) = ?4 || ' [') "
      "AND (?5 = '' OR head = ?5 OR commit_id = ?6) "
      "AND (?7 = 0 OR token = ?7 OR (token IS NULL AND made_by = ?8 AND received >= ?9)) ORDER BY id",
      db.project.expired_run, request.since.value_or(TimePoint{}), request.job, request.commit,
      find_commit(db, request.commit).value_or(CommitId{}), sender.id, sender.name, sender.created);
}

void mark_void(Transaction& db, const Run& run, DecisionId decision) {
  db.execute("UPDATE runs SET voided = ?3, trusted = 0, trunk = 0, whole = 0 WHERE project = ?1 AND id = ?2", run.id,
             decision);
  db.execute("UPDATE run_parts SET evidence = 0 WHERE project = ?1 AND run = ?2", run.id);
  db.execute("UPDATE failures SET evidence = 0, flakes = 0 WHERE project = ?1 AND run = ?2", run.id);
  db.execute("DELETE FROM stamps WHERE project = ?1 AND run = ?2", run.id);
  db.execute_in("DELETE FROM samples WHERE project = ?1 AND run = ?2 AND test IN",
                db.column<TestId>("SELECT DISTINCT test FROM failures WHERE project = ?1 AND run = ?2", run.id),
                run.id);
}

void forget_void_runs(Transaction& db, std::span<const Run> runs) {
  auto& project = db.project;
  for (const auto& run : runs) {
    find_last_run_again(db, run);
    if (project.first_with_branch != run.id) continue;
    project.first_with_branch =
        db.scalar<RunId>(
              "SELECT id FROM runs WHERE project = ?1 AND id > ?2 AND trusted = 1 AND branch NOT IN ('', 'local') "
              "AND substr(branch, 1, 6) <> 'local/' ORDER BY id LIMIT 1",
              run.id)
            .value_or(RunId{});
  }
  project.time = db.scalar<TimePoint>("SELECT max(time) FROM platforms WHERE project = ?1").value_or(TimePoint{});
  db.execute("DELETE FROM platform_days WHERE project = ?1 AND runs = 0");
}

}  // namespace deflake::storage
