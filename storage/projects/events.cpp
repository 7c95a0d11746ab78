#include "storage/projects/events.hpp"

#include <spdlog/spdlog.h>

#include "storage/stamp.hpp"

namespace deflake::storage {

void append_event(Connection& db, const Event& event, std::int64_t last_id) {
  db.execute("INSERT INTO events VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
             values_of(stamp_after(db.number("SELECT max(id) FROM events")), event.kind, event.project, event.by,
                       event.reason, last_id));
}

std::vector<Event> list_events(Connection& db) {
  const auto fields = [](Event& e) { return std::tie(e.kind, e.project, e.by, e.reason, e.time); };
  return db
      .query("SELECT kind, project_name, made_by, reason, id / ?1 FROM events ORDER BY id",
             values_of(stamps_a_millisecond))
      .all<Event>(fields);
}

std::int64_t newest_change(Connection& db) { return db.number("SELECT max(changed) FROM projects"); }

// The leap grows with the age of the copy, faster than any project takes ids. So the same copy, restored once more,
// also leaps over what followed its first restore.
void record_restore(Connection& db, std::string_view how_it_shows) {
  constexpr std::int64_t least_leap = 1'000'000;
  auto last_id = db.number("SELECT max(last_id) FROM events");
  for (const auto* column : {"last_run", "last_test", "last_quarantine", "last_decision", "last_incident"})
    last_id = std::max(last_id, db.number(fmt::format("SELECT max({}) FROM projects", column)));
  const auto written = std::max(newest_change(db) / stamps_a_millisecond, db.number("SELECT max(time) FROM projects"));
  const auto age = written == 0 ? 0 : std::max<std::int64_t>(stamp_after(0) / stamps_a_millisecond - written, 0);
  last_id += least_leap + age;
  const auto reason =
      fmt::format("The database was restored or moved: {}. New ids start above {}", how_it_shows, last_id);
  append_event(db, {EventKind::restored, "", "deflake", reason}, last_id);
  spdlog::warn("{}", reason);
}

}  // namespace deflake::storage
