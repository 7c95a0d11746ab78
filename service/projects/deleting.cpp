#include "service/projects/deleting.hpp"

#include <spdlog/spdlog.h>

#include "storage/projects/deleting.hpp"
#include "storage/projects/events.hpp"
#include "storage/projects/projects.hpp"
#include "storage/projects/tokens.hpp"

namespace deflake::service {

Result<Event> delete_project(const Service& service, const Call& call, const std::string& confirm,
                             const std::string& reason) {
  if (confirm != call.project)
    return fail(Errc::malformed,
                "This deletes the project with all that it holds, for good. To do so, send its name as 'confirm'");
  const Event event{EventKind::project_deleted, call.project, call.actor.name,
                    reason.empty() ? "Deleted by hand" : reason, call.now};
  {
    Transaction db{service.database, storage::Access::write, call.project};
    if (auto opened = open_existing(db, service, call); !opened) return fail(opened.error());
    storage::mark_deleted(db);
    for (auto& token : storage::list_tokens(db)) {
      if (token.project != call.project || token.revoked) continue;
      token.revoked = call.now;
      storage::save_revocation(db, token);
    }
    storage::append_event(db.connection(), event);
    db.commit();
    if (service.last_known)
      service.last_known->forget([&](const Project& project) { return project.id == db.project.id; });
  }
  spdlog::warn("{} has deleted the project {}: {}", quote(event.by), event.project, quote(event.reason));
  remember_tokens(service);
  while (purge_deleted_projects(service)) continue;
  return event;
}

bool purge_deleted_projects(const Service& service) {
  const auto name = [&] {
    Transaction db{service.database, storage::Access::glance};
    return storage::project_to_purge(db);
  }();
  if (!name) return false;
  Transaction db{service.database, storage::Access::write, *name};
  if (!storage::open_project(db, *name)) return true;
  storage::purge_some(db);
  db.commit();
  return true;
}

std::vector<Event> list_events(const Service& service, const Identity& reader) {
  Transaction db{service.database, storage::Access::glance};
  auto events = storage::list_events(db.connection());
  std::erase_if(events, [&](const Event& event) {
    return !reader.may(Right::read, event.project.empty() ? reader.project : event.project);
  });
  return events;
}

}  // namespace deflake::service
