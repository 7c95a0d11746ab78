#pragma once

#include "model/projects/project.hpp"

namespace deflake::detectors {

// Moves project time on to a trusted run. Returns whether a new day began. A time that lies ahead of `now` came from a
// wrong clock, and is given up.
inline bool advance_time(Project& project, TimePoint time, TimePoint now = TimePoint::max()) {
  using std::chrono::days;
  if (project.time - std::chrono::minutes{5} > now) project.time = now;
  const bool new_day = std::chrono::floor<days>(time) > std::chrono::floor<days>(project.time);
  project.time = std::max(project.time, time);
  if (new_day) ++project.days;
  return new_day;
}

// A listed test that no run has had since this day, of the project's days with runs, is absent. Today has only begun,
// so it is not among the days of absence.
inline std::int64_t first_day_present(const Project& project) { return project.days - project.settings.absent_days; }

// A test without an entry keeps its track record for four windows after its last failure.
inline TimePoint oldest_record_kept(const Project& project) {
  return project.time - std::chrono::days{4 * project.settings.window_days};
}

// For how many days with runs a run keeps its detail. The rules look back a whole window, whatever is set.
inline std::optional<std::int64_t> days_of_detail(const Settings& settings) {
  return settings.retention_days ? std::optional{std::max(*settings.retention_days, settings.window_days + 1)}
                                 : std::nullopt;
}

}  // namespace deflake::detectors
