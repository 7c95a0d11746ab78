#include "storage/projects/projects.hpp"

namespace deflake::storage {

namespace {

constexpr std::string_view changing_columns =
    "time, list_version, last_run, last_test, last_test_set, last_commit, last_quarantine, last_decision, "
    "last_incident, days, list_settings, expired_run, kept_since, tests_dropped, list_settings_since, "
    "first_with_branch, changed, runs, last_place, patterns_version, patterns_matched";
const auto changing_fields = [](auto& p) {
  return std::tie(p.time, p.list_version, p.last_run, p.last_test, p.last_test_set, p.last_commit, p.last_quarantine,
                  p.last_decision, p.last_incident, p.days, p.list_settings, p.expired_run, p.kept_since,
                  p.tests_dropped, p.list_settings_since, p.first_with_branch, p.changed, p.runs, p.last_place,
                  p.patterns_version, p.patterns_matched);
};

std::optional<Project> load_project(Transaction& db, const std::string& name) {
  static const auto sql = fmt::format(
      "SELECT id, name, settings, last_test_of_old_spelling, (SELECT coalesce(max(last_id), 0) FROM events), {} "
      "FROM projects WHERE name = ?1",
      changing_columns);
  auto rows = db.connection().query(sql, values_of(name));
  if (!rows.next()) return std::nullopt;
  Project p;
  std::int64_t last_id = 0;
  rows.read(p.id, p.name, p.overrides, p.last_test_of_old_spelling, last_id);
  rows.read_tied(changing_fields(p));
  for (auto* last : {&p.last_run.value, &p.last_test.value, &p.last_quarantine.value, &p.last_decision.value,
                     &p.last_incident.value})
    *last = std::max(*last, last_id);
  return p;
}

}  // namespace

bool open_project(Transaction& db, const std::string& name) {
  return db.open(name, [&] { return load_project(db, name); });
}

void open_or_create_project(Transaction& db, const std::string& name) {
  if (open_project(db, name)) return;
  db.execute_with("INSERT INTO projects (id, name) VALUES (?1, ?2)",
                  values_of(db.engine().new_project_id(db.connection()), name));
  open_project(db, name);
}

void save_project(Connection& db, const Project& project) {
  const auto fields = changing_fields(project);
  static const auto sql = fmt::format("UPDATE projects SET ({}) = ({}) WHERE id = ?1", changing_columns,
                                      placeholders(std::tuple_size_v<decltype(fields)>, 2));
  db.execute(sql, std::apply([&](const auto&... each) { return values_of(project.id, each...); }, fields));
}

void save_overrides(Transaction& db) {
  db.execute("UPDATE projects SET settings = ?2 WHERE id = ?1", db.project.overrides);
}

void save_setting_change(Transaction& db, const SettingChange& change) {
  static const auto sql = Columns{"name, time, made_by, was"}.upsert("setting_changes", 1);
  db.execute(sql, change.name, change.time, change.by, change.was);
}

std::vector<SettingChange> setting_changes(Transaction& db) {
  return db.all<SettingChange>([](SettingChange& c) { return std::tie(c.name, c.time, c.by, c.was); },
                               "SELECT name, time, made_by, was FROM setting_changes WHERE project = ?1");
}

std::vector<ProjectSummary> list_projects(Transaction& db) {
  const auto fields = [](ProjectSummary& p) { return std::tie(p.name, p.runs, p.last_run, p.disabled, p.held); };
  return db.connection()
      .query(
          "SELECT name, runs, nullif(time, 0), "
          "(SELECT count(*) FROM listings l WHERE l.project = p.id AND removed IS NULL), "
          "(SELECT count(*) FROM quarantines q WHERE q.project = p.id AND active = 1 AND held = 1) "
          "FROM projects p WHERE name NOT LIKE '.%' ORDER BY name")
      .all<ProjectSummary>(fields);
}

std::vector<std::string> project_names(Transaction& db) {
  return db.connection().query("SELECT name FROM projects WHERE name NOT LIKE '.%' ORDER BY id").column<std::string>();
}

std::vector<Project> list_versions(Transaction& db) {
  const auto fields = [](Project& project) {
    return std::tie(project.id, project.name, project.list_version, project.overrides);
  };
  return db.connection()
      .query("SELECT id, name, list_version, settings FROM projects WHERE name NOT LIKE '.%'")
      .all<Project>(fields);
}

OwnersFile load_owners_file(Transaction& db) {
  OwnersFile file;
  if (auto rows = db.query("SELECT content, root FROM code_owners WHERE project = ?1"); rows.next())
    rows.read(file.content, file.root);
  return file;
}

void save_owners_file(Transaction& db, const OwnersFile& file) {
  db.execute("INSERT INTO code_owners VALUES (?1, ?2, ?3) ON CONFLICT (project) DO UPDATE SET root = ?2, content = ?3",
             file.root, file.content);
}

}  // namespace deflake::storage
