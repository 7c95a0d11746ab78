#pragma once

#include "model/projects/project.hpp"
#include "storage/connection.hpp"

namespace deflake::storage {

void append_event(Connection& db, const Event& event, std::int64_t last_id = 0);
std::vector<Event> list_events(Connection& db);  // Oldest first.

// When any project was last written, as a stamp; 0 if none was.
std::int64_t newest_change(Connection& db);

// Notes that the database has gone back in time, and makes all ids leap over those that may have been given out since.
void record_restore(Connection& db, std::string_view how_it_shows);

}  // namespace deflake::storage
