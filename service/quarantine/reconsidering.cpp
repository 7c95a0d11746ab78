#include "service/quarantine/reconsidering.hpp"

#include "detectors/quarantine/reconsidering.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"

namespace deflake::service {
namespace {

void log_consequences(Transaction& db, Quarantine& quarantine, std::vector<Decision> decisions, const Decision& cause) {
  storage::save_quarantine(db, quarantine);
  for (auto& decision : decisions) {
    decision.quarantine = quarantine.listing.id;
    decision.test = quarantine.listing.test;
    decision.evidence["caused_by"] = cause.id.value;
    log_decision(db, decision, {rules, cause.time});
  }
}

std::optional<Decision> last_release_of(Transaction& db, const Quarantine& quarantine, const std::string& platform) {
  const DecisionQuery query{.newest_first = true, .platform = platform, .test = quarantine.listing.test.id};
  for (auto& decision : storage::list_decisions(db, query, {})) {
    if (decision.action == Action::enable) return std::move(decision);
  }
  return std::nullopt;
}

}  // namespace

void reconsider_test(Transaction& db, TestId test, const std::set<SignatureId>& lost, const Decision& cause) {
  auto quarantine = storage::quarantine_of_test(db, test);
  auto records = storage::track_records_of(db, test);
  Platforms platforms = quarantine ? quarantine->listing.automatic : Platforms{};
  for (const auto& record : records) platforms.insert(record.platform);
  std::vector<PastFailure> flakes;
  for (const auto& platform : platforms)
    std::ranges::move(storage::recent_flakes(db, test, platform, TimePoint{}), std::back_inserter(flakes));
  for (auto& record : records)
    detectors::forget_lost_flakes(record, flakes, lost) ? storage::save_track_record(db, record)
                                                        : storage::delete_track_record(db, record);
  if (quarantine)
    log_consequences(db, *quarantine, detectors::withdraw_unearned(*quarantine, flakes, lost, db.project.settings),
                     cause);
}

void take_back_run(Transaction& db, const Run& run, const detectors::Results& results, const Decision& cause) {
  if (results.tests.empty() || !run.change.mainline.empty()) return;
  std::vector<TrackRecord> changed;
  for (auto& record : storage::load_track_records(db, run.platform, results.tests.front(), results.tests.back())) {
    const auto tracked = detectors::tracked_run(record, run, results);
    if (tracked.variants.empty()) continue;
    const bool had_passes = detectors::uncount_run(record, run, tracked);
    changed.push_back(record);
    auto quarantine = storage::quarantine_of_test(db, std::get<TestId>(record.subject));
    const auto release = quarantine && !quarantine->listing.covers(run.platform)
                             ? last_release_of(db, *quarantine, run.platform)
                             : std::nullopt;
    if (!release) continue;
    if (const auto decision =
            detectors::retract_release(*quarantine, *release, record, run, had_passes, db.project.settings))
      log_consequences(db, *quarantine, {*decision}, cause);
  }
  storage::save_track_records(db, changed);
}

}  // namespace deflake::service
