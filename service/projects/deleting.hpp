#pragma once

#include "service/service.hpp"

namespace deflake::service {

// Deletes all that the project holds, and revokes the tokens that are for it alone. `confirm` must be its name.
Result<Event> delete_project(const Service& service, const Call& call, const std::string& confirm,
                             const std::string& reason);

// One short step of what a deletion has left to do. Returns whether there may be more.
bool purge_deleted_projects(const Service& service);

// Those that `reader` may know of.
std::vector<Event> list_events(const Service& service, const Identity& reader);

}  // namespace deflake::service
