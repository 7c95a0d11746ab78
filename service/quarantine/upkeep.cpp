#include "service/quarantine/upkeep.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/upkeep.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/quarantine/quarantines.hpp"

namespace deflake::service {

bool list_needs_upkeep(Transaction& db, TimePoint now) {
  return detectors::has_newer_settings(db.project, now) || has_expired_entries(db, now);
}

void keep_up_list(Transaction& db, TimePoint now) {
  const auto& settings = db.project.settings;
  const auto mark = release_mark(db.project);
  for (const auto id : storage::expired_quarantines(db, now)) {
    auto quarantine = storage::find_quarantine(db, id).value();
    save_and_log(db, quarantine, detectors::expire(quarantine, mark, now), {rules, now});
  }
  if (!detectors::has_newer_settings(db.project, now)) return;
  detectors::note_settings_followed(db.project);
  for (auto& quarantine : storage::active_quarantines(db)) {
    if (const auto closing = detectors::close_by_settings(quarantine, mark, settings))
      save_and_log(db, quarantine, *closing, {rules, now});
  }
  for (const auto& entry : settings.always_disable) {
    auto quarantine = storage::quarantine_of_pattern(db, entry.tests);
    save_and_log(db, quarantine, detectors::list_by_settings(quarantine, entry, now, settings), {rules, now});
  }
}

}  // namespace deflake::service
