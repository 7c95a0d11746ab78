#include "service/runs/merging.hpp"

#include "detectors/quarantine/merging.hpp"
#include "service/insights/history.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/merges.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

Result<void> check_can_merge(Transaction& db, const Test& old, const Test& successor) {
  if (old.id == successor.id) return fail(Errc::invalid, "A test cannot be merged into itself");
  for (const auto* test : {&old, &successor}) {
    if (const auto later = storage::successor_of(db, test->id))
      return fail(Errc::conflict, "{} is already merged into test {}", quote(test->name), *later);
  }
  const auto from = storage::quarantine_of_test(db, old.id).value_or(Quarantine{}).listing;
  const auto into = storage::quarantine_of_test(db, successor.id).value_or(Quarantine{}).listing;
  return detectors::check_entries_merge(old, from, successor, into, db.project.settings);
}

}  // namespace

Result<Decision> merge_test(const Service& service, const Call& call, TestId id, TestId successor) {
  return write_project<Decision>(service, call, Missing::refuse, [&](Transaction& db) -> Result<Decision> {
    const auto old = existing_test(db, id);
    const auto renamed = existing_test(db, successor);
    if (!old || !renamed) return fail(old ? renamed.error() : old.error());
    if (const auto allowed = check_can_merge(db, *old, *renamed); !allowed) return fail(allowed.error());
    storage::insert_merge(db, id, successor);
    for (const auto& earlier : storage::track_records_of(db, id)) {
      const auto own = storage::find_track_record(db, earlier.platform, successor);
      storage::save_track_record(db, detectors::inherit_record(earlier, own, successor));
    }
    // Trunk no longer runs the old name, so no pass would ever end these.
    for (const auto& status : storage::list_platforms(db)) {
      for (const auto& streak : storage::load_streaks(db, status.platform, id, id)) storage::delete_streak(db, streak);
    }

    Decision decision{.action = Action::merge,
                      .reason = fmt::format("It was called {} in suite {}", quote(old->name), quote(old->suite)),
                      .evidence = {{"merged_test", id.value}},
                      .test = *renamed};
    const Author author{call.actor, call.now};
    auto quarantine = storage::quarantine_of_test(db, id);
    if (!quarantine) {
      log_decision(db, decision, author);
      return decision;
    }
    if (auto own = storage::quarantine_of_test(db, successor)) {
      save_and_log(db, *quarantine, detectors::fold_entry(*quarantine, *own, release_mark(db.project)), author);
      quarantine = std::move(own);
    }
    quarantine->listing.test = *renamed;
    return save_and_log(db, *quarantine, {decision}, author).front();
  });
}

}  // namespace deflake::service
