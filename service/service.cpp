#include "service/service.hpp"

#include <nlohmann/json.hpp>

#include "model/projects/settings_json.hpp"
#include "service/quarantine/upkeep.hpp"
#include "storage/projects/projects.hpp"
#include "storage/quarantine/patterns.hpp"
#include "storage/quarantine/quarantines.hpp"

namespace deflake::service {
namespace {

constexpr std::chrono::seconds patience_for_upkeep{1};

void load_settings(Project& project, const Service& service) {
  project.settings = service.configured_settings(project.name);
  project.settings_since = service.started;
  if (project.overrides == "{}") return;
  project.settings = apply_settings(std::move(project.settings), nlohmann::json::parse(project.overrides)).value();
}

}  // namespace

Result<void> check_project_name(const std::string& name) {
  const auto allowed = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.'; };
  if (!name.empty() && name.size() <= 100 && name.front() != '.' && std::ranges::all_of(name, allowed)) return {};
  return fail(Errc::malformed, "{} cannot name a project: use up to 100 letters, digits, '-', '_' and '.'",
              quote(name));
}

Settings Service::configured_settings(const std::string& project) const {
  const auto found = settings.contains(project) ? settings.find(project) : settings.find("");
  return found == settings.end() ? Settings{} : found->second;
}

Result<void> open_existing(Transaction& db, const Service& service, const Call& call) {
  if (auto valid = check_project_name(call.project); !valid) return valid;
  if (!storage::open_project(db, call.project)) {
    return fail(Errc::not_found, "There is no project {}. A project appears with its first upload",
                quote(call.project));
  }
  load_settings(db.project, service);
  return {};
}

Result<void> open_to_write(Transaction& db, const Service& service, const Call& call, Missing missing) {
  if (auto opened = open_existing(db, service, call); !opened) {
    if (missing == Missing::refuse || opened.error().code != Errc::not_found) return opened;
    storage::open_or_create_project(db, call.project);
    load_settings(db.project, service);
  }
  keep_up_list(db, call.now);
  return {};
}

bool has_expired_entries(Transaction& db, TimePoint now) { return !storage::expired_quarantines(db, now).empty(); }

void commit_project(Transaction& db, const Service& service, std::int64_t earlier_list_version) {
  storage::match_patterns(db);
  db.commit();
  if (db.project.list_version != earlier_list_version) remember_list(service, db.project.name);
}

std::optional<std::string> bring_list_up_to_date(const Service& service, const Call& call, Missing missing) {
  // A writer may hold the project for long, which must not take all the threads that read.
  const auto soon = std::chrono::steady_clock::now() + std::chrono::milliseconds{5};
  const std::unique_lock turn{service.upkeep_mutex, std::max(service.upkeep_since.load() + patience_for_upkeep, soon)};
  if (!turn) return "the database is busy";
  service.upkeep_since = std::chrono::steady_clock::now();
  try {
    Transaction db{service.database, storage::Access::write, call.project};
    if (open_to_write(db, service, call, missing)) commit_project(db, service, -1);
    return std::nullopt;
  } catch (const storage::StorageError& error) {
    return service.last_known ? "the database cannot be written" : error.what();
  }
}

}  // namespace deflake::service
