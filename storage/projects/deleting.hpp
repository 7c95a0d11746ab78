#pragma once

#include "storage/database.hpp"

// A deleted project loses its name at once, and its rows a few at a time. Its own row stays, so that its id is never
// another's.
namespace deflake::storage {

void mark_deleted(Transaction& db);

std::set<ProjectId> deleted_projects(Transaction& db);
// The name under which one that still has rows can be opened.
std::optional<std::string> project_to_purge(Transaction& db);
void purge_some(Transaction& db);

}  // namespace deflake::storage
