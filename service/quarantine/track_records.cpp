#include "service/quarantine/track_records.hpp"

#include <algorithm>

#include "detectors/quarantine/disable.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/release.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

bool is_known(const TrackRecord& record, const Failure& failure) {
  return std::ranges::any_of(failure.signatures, [&](auto id) { return record.signatures.contains(id); });
}

// Once a test is listed, an error that one branch alone has shown must not keep it there.
void learn_from_flakes(Transaction& db, const Run& run, TestId test) {
  auto flakes =
      storage::recent_flakes(db, test, run.platform, detectors::window_start(db.project.time, db.project.settings));
  if (flakes.empty()) return;
  auto record = storage::find_track_record(db, run.platform, test).value_or(TrackRecord{test, run.platform});
  const auto quarantine = storage::quarantine_of_test(db, test).value_or(Quarantine{});
  const bool listed = quarantine.listing.covers(run.platform) && !quarantine.signatures.empty();
  record.signatures.insert(quarantine.signatures.begin(), quarantine.signatures.end());
  std::ranges::sort(flakes, {}, [](const PastFailure& flake) { return flake.failure.run; });
  for (const auto& flake : flakes) {
    if (!listed) record.signatures.insert(flake.failure.signatures.begin(), flake.failure.signatures.end());
    if (!is_known(record, flake.failure)) continue;
    record.variants.insert(flake.failure.variant);
    if (flake.failure.run != run.id) detectors::observe_late_flake(record, flake);
  }
  storage::save_track_record(db, record);
}

class Watcher {
 public:
  Watcher(Transaction& db, const Run& run, const detectors::Results& results) : db_{db}, run_{run}, results_{results} {}

  void update(TrackRecord& record) {
    const auto& settings = db_.project.settings;
    bool ran = false;
    bool failed = false;
    for (const auto& variant : record.variants) {
      auto seen = observation_of(record, variant);
      if (seen.attempts.empty()) continue;
      ran = true;
      failed |= failures_in(seen.attempts) > 0;
      seen.is_claimed_fix = !run_.change.trunk && claims_fix(record);
      if (seen.is_claimed_fix) detectors::follow_claimed_fix(record, run_);
      detectors::observe(record, seen, settings);
    }
    const bool left_out = !ran && !run_.isolated && is_left_out(record);
    if (left_out) record.last_skipped = std::max(record.last_skipped, run_.time);
    if (!ran && !left_out) return;
    auto earned = record.proof.passes > 0 && !failed
                      ? detectors::consider_proof(record, run_, claims_fix(record), settings)
                      : std::nullopt;
    if (earned) record.proof = {};
    if (!earned) earned = detectors::consider_releasing(record, settings);
    storage::save_track_record(db_, record);
    if (earned) release(record, *earned);
  }

 private:
  detectors::Observation observation_of(const TrackRecord& record, const std::string& variant) {
    detectors::Observation seen{run_.id, run_.time};
    if (const auto* failure = results_.failure_of(std::get<TestId>(record.subject), variant)) {
      if (!failure->reliable || failure->is_machines_fault()) return seen;
      seen.attempts = failure->attempts;
      seen.known = is_known(record, *failure);
      seen.broken = failure->broken;
    } else {
      for (const auto& part : results_.parts) {
        if (!part.reliable || part.variant != variant || !has_test(part.ran, std::get<TestId>(record.subject)))
          continue;
        seen.attempts.append(executions_of(part.repeats, std::get<TestId>(record.subject)), part.isolated ? 'p' : 'P');
      }
    }
    return seen;
  }

  bool claims_fix(const TrackRecord& record) {
    const auto quarantine =
        run_.fixes.empty() ? std::nullopt : storage::quarantine_of_test(db_, std::get<TestId>(record.subject));
    return quarantine && quarantine->listing.is_fixed_by(run_.fixes);
  }

  bool is_left_out(const TrackRecord& record) const {
    const auto skips = [&](const RunPart& part) { return has_test(part.skipped, std::get<TestId>(record.subject)); };
    if (has_test(results_.tests, std::get<TestId>(record.subject))) return std::ranges::any_of(results_.parts, skips);
    return run_.list_mode == ListMode::skip;
  }

  void release(const TrackRecord& record, const Decision& decision) {
    auto quarantine = storage::quarantine_of_test(db_, std::get<TestId>(record.subject));
    if (!quarantine) return;
    const bool was_held = quarantine->held.erase(record.platform) > 0;
    const bool released = detectors::release_automatically(*quarantine, record.platform, release_mark(db_.project));
    if (released) save_and_log(db_, *quarantine, {decision}, by_rules(db_, run_));
    if (was_held && !released) storage::save_quarantine(db_, *quarantine);
  }

  Transaction& db_;
  const Run& run_;
  const detectors::Results& results_;
};

}  // namespace

void update_track_records(Transaction& db, const Run& run, const detectors::Results& results,
                          const std::set<TestId>& gained) {
  for (const auto test : gained) learn_from_flakes(db, run, test);
  // A job that skips may leave listed tests out of its report altogether.
  const bool all = run.list_mode == ListMode::skip;
  if (results.tests.empty()) return;
  Watcher watcher{db, run, results};
  for (auto& record : storage::load_track_records(db, run.platform, all ? TestId{} : results.tests.front(),
                                                  all ? TestId::highest() : results.tests.back())) {
    watcher.update(record);
  }
}

std::vector<Progress> progress_of(Transaction& db, const Listing& listing) {
  std::vector<Progress> progress;
  if (listing.origin == Origin::imported) {
    for (const auto& record : storage::track_records_of(db, listing.id)) {
      if (listing.covers(record.platform))
        progress.push_back(detectors::progress_of(record, db.project.time, db.project.settings));
    }
  }
  for (const auto& platform : listing.automatic) {
    const auto record = storage::find_track_record(db, platform, listing.test.id);
    if (!record || (listing.manual && listing.manual->covers(platform))) continue;
    progress.push_back(detectors::progress_of(*record, db.project.time, db.project.settings));
  }
  return progress;
}

}  // namespace deflake::service
