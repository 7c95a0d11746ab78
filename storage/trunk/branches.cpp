#include "storage/trunk/branches.hpp"

#include "storage/flakes/flaky_tests.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t pushes_to_load = 20;
constexpr std::int64_t branch_runs_to_search = 2000;

}  // namespace

std::optional<std::string> mainline_of_pull_request(Transaction& db, const std::string& branch, TimePoint since) {
  return db.scalar<std::string>(
      "SELECT mainline FROM (SELECT id, pr, trusted, time, mainline FROM runs WHERE project = ?1 AND trunk = 0 "
      "AND branch = ?2 ORDER BY id DESC LIMIT ?4) newest WHERE pr IS NOT NULL AND trusted = 1 AND time >= ?3 "
      "ORDER BY id DESC LIMIT 1",
      branch, since, branch_runs_to_search);
}

bool is_known_mainline(Transaction& db, const std::string& branch) {
  return db.exists("SELECT 1 FROM runs WHERE project = ?1 AND mainline <> '' AND mainline = ?2 AND trusted = 1 LIMIT 1",
                   branch);
}

bool has_pushes(Transaction& db, const std::string& branch) {
  return db.exists(
      "SELECT 1 FROM runs WHERE project = ?1 AND trunk = 0 AND branch = ?2 AND pr IS NULL AND trusted = 1 LIMIT 1",
      branch);
}

void make_mainline(Transaction& db, const std::string& branch) {
  db.execute(
      "UPDATE runs SET mainline = ?2 WHERE project = ?1 AND trunk = 0 AND branch = ?2 AND pr IS NULL AND trusted = 1",
      branch);
  note_all_flakes_changed(db);
}

std::vector<CommitId> earlier_pushes(Transaction& db, const Run& run) {
  const auto select = [&](std::string_view where, const auto& change) {
    return db.column<CommitId>(
        fmt::format(
            "SELECT DISTINCT commit_id FROM (SELECT commit_id, trusted FROM runs WHERE project = ?1 AND {} "
            "ORDER BY id DESC LIMIT ?4) newest WHERE commit_id < ?3 AND trusted = 1 ORDER BY commit_id DESC LIMIT ?5",
            where),
        change, run.commit_id, branch_runs_to_search, pushes_to_load);
  };
  if (run.change.pr) return select("pr = ?2", *run.change.pr);
  return run.change.branch.empty() ? std::vector<CommitId>{} : select("trunk = 0 AND branch = ?2", run.change.branch);
}

std::optional<CommitId> newest_commit_of(Transaction& db, const Change& change) {
  return first_of(earlier_pushes(db, {.change = change, .commit_id = CommitId::highest()}));
}

}  // namespace deflake::storage
