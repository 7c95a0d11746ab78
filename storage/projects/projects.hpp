#pragma once

#include "model/projects/settings_json.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Makes `db` a transaction of the named project; false if there is none.
bool open_project(Transaction& db, const std::string& name);
void open_or_create_project(Transaction& db, const std::string& name);
void save_project(Connection& db, const Project& project);

void save_overrides(Transaction& db);
// The last of each setting.
void save_setting_change(Transaction& db, const SettingChange& change);
std::vector<SettingChange> setting_changes(Transaction& db);

std::vector<ProjectSummary> list_projects(Transaction& db);

std::vector<std::string> project_names(Transaction& db);

// Every project, with only its id, its name, its overrides and the version of its list.
std::vector<Project> list_versions(Transaction& db);

// Empty where none was sent.
OwnersFile load_owners_file(Transaction& db);
void save_owners_file(Transaction& db, const OwnersFile& file);

}  // namespace deflake::storage
