#include "service/verdicts/judging.hpp"

#include "detectors/flakes/flake_profile.hpp"
#include "detectors/verdicts/facts.hpp"
#include "detectors/verdicts/verdict.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/incidents.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

using detectors::FailureFacts;
using detectors::TrunkFailure;

// Loads no more about each failure than can bear on its cause.
class FactLoader {
 public:
  FactLoader(Transaction& db, const Run& run)
      : db_{db}, run_{run}, patterns_{storage::pattern_listings(db)}, base_{storage::find_commit(db, run.base)} {}

  FailureFacts facts_of(const Test& test, const Failure& failure) {
    const auto known_as = storage::successor_of(db_, test.id).value_or(test.id);
    const auto quarantine = storage::quarantine_of_test(db_, known_as).value_or(Quarantine{});
    const bool is_flaky = failure.flakiness == Flakiness::flaky;
    const bool new_to_trunk =
        is_flaky && !run_.change.trunk && storage::trunk_has_test(db_, run_.platform, test.id) == false;
    std::vector<PastFailure> flakes;
    if (!detectors::is_plain_flake(run_, failure, new_to_trunk))
      flakes = storage::recent_flakes(db_, known_as, "", TimePoint{});
    detectors::claim_own_flakes(flakes, run_);
    FailureFacts facts{.run = run_,
                       .failure = failure,
                       .listings = detectors::listings_for(test, quarantine.listing, patterns_, run_.platform),
                       .never_disable = db_.project.settings.protects(test),
                       .flake = detectors::profile_of(flakes, quarantine, run_.platform, run_.change, db_.project),
                       .new_to_trunk = new_to_trunk};
    if (is_flaky) return facts;

    const auto streak = steady_streak_of(failure);
    if (!facts.flake.signatures.empty()) {
      detectors::add_other_failures(facts, storage::unsettled_failures(db_, run_.commit_id, test.id),
                                    storage::track_records_of(db_, test.id), streak, db_.project.settings);
    }
    facts.on_trunk = trunk_failure(failure, streak);
    facts.incident_is_shared = failure.incident && is_shared(failure.signature);
    return facts;
  }

 private:
  std::optional<TrunkStreak> steady_streak_of(const Failure& failure) {
    for (auto& streak : storage::load_streaks(db_, run_.platform, failure.test, failure.test)) {
      if (streak.variant == failure.variant && streak.steady_commits > 0) return streak;
    }
    return std::nullopt;
  }

  // At the run's base if trunk ran the test there, and else at trunk's newest run.
  std::optional<TrunkFailure> trunk_failure(const Failure& failure, const std::optional<TrunkStreak>& streak) {
    if (base_ && !run_.change.trunk && base_ != run_.commit_id) {
      const Scope scope{*base_, run_.platform, failure.variant};
      const auto failures = storage::failures_in_scope(db_, scope, failure.test);
      if (!failures.empty()) return detectors::failure_at_base(failures);
      if (!storage::find_executions(db_, scope, {failure.test}, 1).empty()) return std::nullopt;
    }
    const auto commit = streak ? detectors::commit_to_blame(*streak, run_) : std::nullopt;
    if (!commit) return std::nullopt;
    // Only a pass ends a streak, so it outlives a test that trunk has removed or now skips.
    if (!run_.change.trunk && storage::trunk_moved_on(db_, storage::find_run(db_, streak->last_run).value()))
      return std::nullopt;
    auto there = storage::find_failure(db_, streak->last_run, failure.test, failure.variant);
    return there ? std::optional{TrunkFailure{storage::sha_of(db_, *commit), std::move(*there)}} : std::nullopt;
  }

  bool is_shared(SignatureId signature) {
    const auto [found, added] = shared_.try_emplace(signature, false);
    if (!added) return found->second;
    const std::chrono::hours near{db_.project.settings.incident_hours};
    return found->second = std::ranges::any_of(
               storage::runs_with_incident(db_, signature, run_.time - near, run_.time + near),
               [&](RunId id) { return detectors::shares_incident(run_, storage::find_run(db_, id).value()); });
  }

  Transaction& db_;
  const Run& run_;
  std::vector<Listing> patterns_;
  std::optional<CommitId> base_;
  std::map<SignatureId, bool> shared_;
};

}  // namespace

std::vector<JudgedFailure> judge_failures(Transaction& db, const Run& run, std::vector<Failure> failures) {
  std::vector<JudgedFailure> judged;
  if (failures.empty()) return judged;
  FactLoader loader{db, run};
  std::vector<TestId> ids(failures.size());
  std::ranges::transform(failures, ids.begin(), &Failure::test);
  const auto tests = storage::find_tests(db, ids);
  for (auto& failure : failures) {
    auto test = tests.at(failure.test);
    auto judgement = detectors::judge(loader.facts_of(test, failure), db.project.settings);
    judged.push_back({std::move(test), std::move(failure), std::move(judgement)});
  }
  return judged;
}

}  // namespace deflake::service
