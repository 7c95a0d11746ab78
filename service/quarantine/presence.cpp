#include "service/quarantine/presence.hpp"

#include "detectors/projects/project_time.hpp"
#include "detectors/quarantine/upkeep.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"

namespace deflake::service {

void note_presence(Transaction& db, const Run& run, const TestSet& tests, bool new_day) {
  const auto& project = db.project;
  storage::mark_seen_today(db, tests);
  if (run.list_mode == ListMode::skip)
    storage::mark_seen_today(db, detectors::skipped_by_hand(*storage::current_listings(db), run.platform));
  if (!new_day) return;
  for (auto& quarantine : storage::quarantines_unseen_since(db, detectors::first_day_present(project)))
    save_and_log(db, quarantine, detectors::close_as_absent(quarantine, release_mark(project), project.settings),
                 by_rules(db, run));
  storage::drop_idle_track_records(db, detectors::oldest_record_kept(project));
}

}  // namespace deflake::service
