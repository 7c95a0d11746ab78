#include "storage/projects/deleting.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t rows_purged_at_once = 2000;

// Each table of a project, with the rest of its primary key.
constexpr auto project_tables = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"samples", "test, signature, run"},
    {"failures", "run, test, variant"},
    {"signatures", "id"},
    {"run_parts", "run, part"},
    {"runs", "id"},
    {"tests", "id"},
    {"test_sets", "id"},
    {"set_uses", "test_set"},
    {"commits", "id"},
    {"stamps", "digest"},
    {"expired_keys", "run_key"},
    {"tallies", "commit_id, platform, variant, test"},
    {"watches", "platform, test"},
    {"flaky_tests", "test"},
    {"trunk_streaks", "platform, test, variant"},
    {"trunk_tests", "platform, block"},
    {"incidents", "id"},
    {"quarantines", "id"},
    {"listings", "quarantine, added"},
    {"pattern_tests", "quarantine, test"},
    {"matched_patterns", "quarantine"},
    {"decisions", "id"},
    {"code_owners", "project"},
    {"setting_changes", "name"},
    {"merges", "test"},
    {"findings", "run, test"},
    {"renames", "run, test"},
    {"recipes", "run"},
    {"orders", "id"},
    {"diagnoses", "test, platform"},
    {"trials", "test, platform, sha"},
    {"test_days", "day, test, platform"},
    {"platform_days", "day, platform"},
    {"platforms", "platform"},
    {"job_issues", "number"},
    {"channels", "name"},
    {"tasks", "channel, id"},
    {"channel_notes", "channel, name"},
});

}  // namespace

// No project's name begins with a dot.
void mark_deleted(Transaction& db) {
  db.execute("UPDATE projects SET name = ?2, settings = '{}' WHERE id = ?1",
             fmt::format(".deleting {}", db.project.id));
}

std::set<ProjectId> deleted_projects(Transaction& db) {
  const auto ids = db.connection().query("SELECT id FROM projects WHERE name > '.' AND name < '/'").column<ProjectId>();
  return {ids.begin(), ids.end()};
}

std::optional<std::string> project_to_purge(Transaction& db) {
  return db.connection()
      .query("SELECT name FROM projects WHERE name > '.deleting' AND name < '/' LIMIT 1")
      .scalar<std::string>();
}

void purge_some(Transaction& db) {
  for (const auto& [table, key] : project_tables) {
    const auto nth_row =
        fmt::format("SELECT {0} FROM {1} WHERE project = ?1 ORDER BY {0} LIMIT 1 OFFSET ?2", key, table);
    if (db.exists(nth_row, rows_purged_at_once))
      return db.execute(fmt::format("DELETE FROM {} WHERE project = ?1 AND ({}) < ({})", table, key, nth_row),
                        rows_purged_at_once);
    if (db.exists(nth_row, 0)) return db.execute(fmt::format("DELETE FROM {} WHERE project = ?1", table));
  }
  db.execute("UPDATE projects SET name = ?2 WHERE id = ?1", fmt::format(".deleted {}", db.project.id));
  db.engine().erase_traces();
}

}  // namespace deflake::storage
