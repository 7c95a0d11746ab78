#include "service/quarantine/track_records.hpp"

#include "detectors/flakes/same_failure.hpp"
#include "detectors/quarantine/disable.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/release.hpp"
#include "service/flakes/known_failures.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"

namespace deflake::service {
namespace {

// What the test's flakes have in common, if it failed in this run at a statement that can be compared with theirs.
std::vector<Particulars> statements_to_compare(Transaction& db, const TrackRecord& record,
                                               const detectors::Results& results) {
  const auto test = std::get<TestId>(record.subject);
  const bool shows_statement = std::ranges::any_of(record.variants, [&](const std::string& variant) {
    const auto* const failure = results.failure_of(test, variant);
    return failure != nullptr && !failure->particulars.back().statement.empty();
  });
  return shows_statement ? detectors::particulars_among(known_flakes(db, test)) : std::vector<Particulars>{};
}

void learn_from_flakes(Transaction& db, const Run& run, TestId test) {
  auto flakes =
      storage::recent_flakes(db, test, run.platform, detectors::window_start(db.project.time, db.project.settings));
  restore_particulars(db, flakes);
  const auto known = detectors::particulars_among(flakes);
  std::erase_if(flakes,
                [&](const PastFailure& flake) { return detectors::fails_at_another_statement(flake.failure, known); });
  if (flakes.empty()) return;
  auto record = storage::find_track_record(db, run.platform, test).value_or(TrackRecord{test, run.platform});
  detectors::learn_from_flakes(record, storage::quarantine_of_test(db, test).value_or(Quarantine{}), std::move(flakes),
                               run.id);
  storage::save_track_record(db, record);
}

// Returns whether the run bore on it.
bool update_record(Transaction& db, const Run& run, const detectors::Results& results, TrackRecord& record) {
  const auto tracked = detectors::tracked_run(record, run, results, statements_to_compare(db, record, results));
  if (tracked.empty()) return false;
  const auto entry = [&] {
    return storage::quarantine_of_test(db, std::get<TestId>(record.subject)).value_or(Quarantine{});
  };
  const bool claims_fix = !run.fixes.empty() && entry().listing.is_fixed_by(run.fixes);
  const auto decision = detectors::count_toward_release(record, run, tracked, claims_fix, db.project.settings);
  if (!decision) return true;
  auto quarantine = entry();
  const bool was_held = quarantine.held.erase(record.platform) > 0;
  if (detectors::release_automatically(quarantine, record.platform, release_mark(db.project))) {
    save_and_log(db, quarantine, {*decision}, by_rules(db, run));
  } else if (was_held) {
    storage::save_quarantine(db, quarantine);
  }
  return true;
}

}  // namespace

void update_track_records(Transaction& db, const Run& run, const detectors::Results& results,
                          const std::set<TestId>& gained) {
  for (const auto test : gained) learn_from_flakes(db, run, test);
  // A job that skips may leave listed tests out of its report altogether.
  const bool all = run.list_mode == ListMode::skip;
  if (results.tests.empty()) return;
  auto records = storage::load_track_records(db, run.platform, all ? TestId{} : results.tests.front(),
                                             all ? TestId::highest() : results.tests.back());
  std::vector<TrackRecord> changed;
  for (auto& record : records) {
    if (update_record(db, run, results, record)) changed.push_back(std::move(record));
  }
  storage::save_track_records(db, changed);
}

void add_progress(Transaction& db, std::span<Listing> listings, const std::string& platform) {
  std::vector<Tracked> subjects;
  for (const auto& listing : listings) {
    if (listing.origin == Origin::imported) subjects.emplace_back(listing.id);
    if (!listing.automatic.empty()) subjects.emplace_back(listing.test.id);
  }
  const auto records = storage::find_track_records(db, platform, subjects);
  for (auto& listing : listings) {
    auto& progress = listing.progress.emplace();
    const auto add = [&](const Tracked& subject, const auto& counts) {
      for (auto found = records.lower_bound({subject, ""}); found != records.end() && found->first.first == subject;
           ++found) {
        if (counts(found->second.platform))
          progress.push_back(detectors::progress_of(found->second, db.project.time, db.project.settings));
      }
    };
    if (listing.origin == Origin::imported)
      add(listing.id, [&](const std::string& where) { return listing.covers(where); });
    add(listing.test.id, [&](const std::string& where) {
      return listing.automatic.contains(where) && !(listing.manual && listing.manual->covers(where));
    });
  }
}

}  // namespace deflake::service
