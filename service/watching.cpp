#include "service/watching.hpp"

#include <algorithm>

#include "detectors/disable.hpp"
#include "detectors/life_cycle.hpp"
#include "detectors/release.hpp"
#include "service/listing.hpp"
#include "storage/failures.hpp"
#include "storage/quarantines.hpp"
#include "storage/watches.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

bool is_known(const Watch& watch, const Failure& failure) {
  return std::ranges::any_of(failure.signatures, [&](auto id) { return watch.signatures.contains(id); });
}

// Once a test is listed, an error that one branch alone has shown must not keep it there.
void learn_from_flakes(Transaction& db, const Run& run, TestId test) {
  auto flakes =
      storage::recent_flakes(db, test, run.platform, detectors::window_start(db.project.time, db.project.settings));
  if (flakes.empty()) return;
  auto watch = storage::find_watch(db, run.platform, test).value_or(Watch{test, run.platform});
  const auto quarantine = storage::quarantine_of_test(db, test).value_or(Quarantine{});
  const bool listed = quarantine.listing.covers(run.platform) && !quarantine.signatures.empty();
  watch.signatures.insert(quarantine.signatures.begin(), quarantine.signatures.end());
  std::ranges::sort(flakes, {}, [](const PastFailure& flake) { return flake.failure.run; });
  for (const auto& flake : flakes) {
    if (!listed) watch.signatures.insert(flake.failure.signatures.begin(), flake.failure.signatures.end());
    if (!is_known(watch, flake.failure)) continue;
    watch.variants.insert(flake.failure.variant);
    if (flake.failure.run != run.id) detectors::observe_late_flake(watch, flake);
  }
  storage::save_watch(db, watch);
}

class Watcher {
 public:
  Watcher(Transaction& db, const Run& run, const detectors::Results& results) : db_{db}, run_{run}, results_{results} {}

  void update(Watch& watch) {
    const auto& settings = db_.project.settings;
    bool ran = false;
    bool failed = false;
    for (const auto& variant : watch.variants) {
      auto seen = observation_of(watch, variant);
      if (seen.attempts.empty()) continue;
      ran = true;
      failed |= failures_in(seen.attempts) > 0;
      seen.is_claimed_fix = !run_.change.trunk && claims_fix(watch);
      if (seen.is_claimed_fix) detectors::follow_claimed_fix(watch, run_);
      detectors::observe(watch, seen, settings);
    }
    const bool left_out = !ran && !run_.isolated && is_left_out(watch);
    if (left_out) watch.last_skipped = std::max(watch.last_skipped, run_.time);
    if (!ran && !left_out) return;
    auto earned = watch.proof.passes > 0 && !failed
                      ? detectors::consider_proof(watch, run_, claims_fix(watch), settings)
                      : std::nullopt;
    if (earned) watch.proof = {};
    if (!earned) earned = detectors::consider_releasing(watch, settings);
    storage::save_watch(db_, watch);
    if (earned) release(watch, *earned);
  }

 private:
  detectors::Observation observation_of(const Watch& watch, const std::string& variant) {
    detectors::Observation seen{run_.id, run_.time};
    if (const auto* failure = results_.failure_of(watch.test, variant)) {
      if (!failure->evidence || failure->is_machines_fault()) return seen;
      seen.attempts = failure->attempts;
      seen.known = is_known(watch, *failure);
      seen.broken = failure->broken;
    } else {
      for (const auto& part : results_.parts) {
        if (!part.evidence || part.variant != variant || !has_test(part.ran, watch.test)) continue;
        seen.attempts.append(executions_of(part.repeats, watch.test), part.isolated ? 'p' : 'P');
      }
    }
    return seen;
  }

  bool claims_fix(const Watch& watch) {
    const auto quarantine = run_.fixes.empty() ? std::nullopt : storage::quarantine_of_test(db_, watch.test);
    return quarantine && quarantine->listing.is_fixed_by(run_.fixes);
  }

  bool is_left_out(const Watch& watch) const {
    const auto skips = [&](const RunPart& part) { return has_test(part.skipped, watch.test); };
    if (has_test(results_.tests, watch.test)) return std::ranges::any_of(results_.parts, skips);
    return run_.list_mode == ListMode::skip;
  }

  void release(const Watch& watch, const Decision& decision) {
    auto quarantine = storage::quarantine_of_test(db_, watch.test);
    if (!quarantine) return;
    const bool was_held = quarantine->held.erase(watch.platform) > 0;
    const bool released = detectors::release_on_evidence(*quarantine, watch.platform, release_mark(db_.project));
    if (released) enact(db_, *quarantine, {decision}, by_rules(db_, run_));
    if (was_held && !released) storage::save_quarantine(db_, *quarantine);
  }

  Transaction& db_;
  const Run& run_;
  const detectors::Results& results_;
};

}  // namespace

void watch_flaky_tests(Transaction& db, const Run& run, const detectors::Results& results,
                       const std::set<TestId>& gained) {
  for (const auto test : gained) learn_from_flakes(db, run, test);
  // A job that skips may leave listed tests out of its report altogether.
  const bool all = run.list_mode == ListMode::skip;
  if (results.tests.empty()) return;
  Watcher watcher{db, run, results};
  for (auto& watch : storage::load_watches(db, run.platform, all ? 0 : results.tests.front(),
                                           all ? INT64_MAX : results.tests.back())) {
    watcher.update(watch);
  }
}

std::vector<Progress> progress_of(Transaction& db, const Listing& listing) {
  std::vector<Progress> progress;
  if (listing.origin == Origin::imported) {
    for (const auto& watch : storage::watches_of_test(db, watch_key(listing))) {
      if (listing.covers(watch.platform))
        progress.push_back(detectors::progress_of(watch, db.project.time, db.project.settings));
    }
  }
  for (const auto& platform : listing.earned) {
    const auto watch = storage::find_watch(db, platform, listing.test.id);
    if (!watch || (listing.manual && listing.manual->covers(platform))) continue;
    progress.push_back(detectors::progress_of(*watch, db.project.time, db.project.settings));
  }
  return progress;
}

}  // namespace deflake::service
