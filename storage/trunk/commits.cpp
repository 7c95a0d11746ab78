#include "storage/trunk/commits.hpp"

namespace deflake::storage {

constexpr std::int64_t trunk_commits_to_search = 1000;

std::optional<Commit> load_commit(Transaction& db, const std::string& sha) {
  if (sha.empty()) return std::nullopt;
  const auto load = [&] {
    return first_of(db.all<Commit>(
        [](Commit& c) { return std::tie(c.id, c.sha, c.place, c.parent, c.vouched, c.parent_run); },
        "SELECT id, sha, place, parent, vouched, parent_run FROM commits WHERE project = ?1 AND sha = ?2", sha));
  };
  return db.recall("commits", load, sha);
}

std::optional<CommitId> find_commit(Transaction& db, const std::string& sha) {
  const auto commit = load_commit(db, sha);
  return commit ? std::optional{commit->id} : std::nullopt;
}

std::string sha_of(Transaction& db, CommitId commit) {
  const auto load = [&] {
    return db.scalar<std::string>("SELECT sha FROM commits WHERE project = ?1 AND id = ?2", commit);
  };
  return db.recall("commits", load, commit).value();
}

std::vector<std::string> commits_beginning(Transaction& db, const std::string& start) {
  if (start.empty()) return {};
  return db.column<std::string>(
      "SELECT sha FROM commits c WHERE project = ?1 AND sha BETWEEN ?2 AND ?3 AND sha NOT LIKE '%-dirty-%' "
      "AND EXISTS (SELECT 1 FROM runs r WHERE r.project = ?1 AND r.commit_id = c.id) "
      "UNION SELECT head FROM runs WHERE project = ?1 AND head <> '' AND head BETWEEN ?2 AND ?3 ORDER BY 1 LIMIT 20",
      start, start + "g");
}

void save_commit(Transaction& db, const CommitChange& change) {
  const auto& [was, now] = change;
  if (!was)
    return db.execute("INSERT INTO commits VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", now.id, now.sha, now.place, now.parent,
                      now.vouched, now.parent_run);
  db.execute(
      "UPDATE commits SET id = ?3, place = ?4, parent = ?5, vouched = ?6, parent_run = ?7 WHERE project = ?1 AND id = "
      "?2",
      was->id, now.id, now.place, now.parent, now.vouched, now.parent_run);
  db.forget("trunk_streaks");
  if (was->id == now.id) return;
  for (const auto* table : {"runs", "run_parts", "failures"})
    db.execute(fmt::format("UPDATE {} SET commit_id = ?3 WHERE project = ?1 AND commit_id = ?2", table), was->id,
               now.id);
}

std::int64_t first_time_on_trunk(Transaction& db, CommitId commit) {
  return db
      .scalar<std::int64_t>(
          "SELECT coalesce(min(time), 0) FROM runs WHERE project = ?1 AND commit_id = ?2 AND trunk + 0 = 1", commit)
      .value();
}

std::int64_t first_place_of_children(Transaction& db, const std::string& sha) {
  return db
      .scalar<std::int64_t>(
          "SELECT coalesce(min(nullif(place, 0)), 0) FROM commits WHERE project = ?1 AND parent <> '' AND parent = ?2",
          sha)
      .value();
}

std::vector<TrunkPlace> trunk_commits(Transaction& db, const TrunkSpan& span, std::int64_t limit) {
  return db.all<TrunkPlace>(
      [](TrunkPlace& found) { return std::tie(found.place, found.commit); },
      "SELECT place, id FROM commits c WHERE project = ?1 AND place <> 0 AND place <= ?4 AND place >= coalesce(("
      "  SELECT place FROM commits WHERE project = ?1 AND place <> 0 AND place BETWEEN ?2 AND ?4 "
      "  ORDER BY place DESC LIMIT 1 OFFSET ?10), ?2) "
      "AND NOT (place = ?2 AND id <= ?3) AND NOT (place = ?4 AND id >= ?5) "
      "AND (SELECT 1 FROM runs r WHERE r.project = ?1 AND r.platform = ?6 AND r.commit_id = c.id AND r.trunk = 1 "
      "  AND r.job = coalesce(?7, r.job) AND (r.partial + r.isolated) * ?8 = 0 LIMIT 1) = 1 "
      "ORDER BY place DESC, id DESC LIMIT ?9",
      span.after.place, span.after.commit, span.before.place, span.before.commit, span.platform, span.job,
      span.whole_runs_only, limit, trunk_commits_to_search);
}

bool trunk_moved_on(Transaction& db, const Run& run) {
  return db.exists(
      "SELECT 1 FROM commits c WHERE project = ?1 AND place <> 0 AND place >= ?2 AND NOT (place = ?2 AND id <= ?3) "
      "AND (SELECT 1 FROM runs r WHERE r.project = ?1 AND r.platform = ?4 AND r.commit_id = c.id AND r.trunk = 1 "
      "  AND r.job = ?5 AND r.variant = ?6 AND r.shards = ?7 AND r.shard = ?8 AND r.partial + r.isolated = 0 "
      "  AND r.tests > 0 LIMIT 1) = 1 LIMIT 1",
      run.place, run.commit_id, run.platform, run.job, run.variant, run.shards, run.shard);
}

}  // namespace deflake::storage
