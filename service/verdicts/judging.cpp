#include "service/verdicts/judging.hpp"

#include "detectors/flakes/comparing.hpp"
#include "detectors/flakes/flake_profile.hpp"
#include "detectors/verdicts/facts.hpp"
#include "service/door/pasts.hpp"
#include "service/flakes/known_failures.hpp"
#include "service/flakes/legs.hpp"
#include "storage/flakes/flaky_tests.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/incidents.hpp"
#include "storage/runs/runs.hpp"
#include "storage/trunk/branches.hpp"
#include "storage/trunk/commits.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

using detectors::FailureFacts;
using detectors::TrunkFailure;

// Loads no more than can bear on a cause. Only a test that has flaked before costs statements of its own.
class FactLoader {
 public:
  FactLoader(Transaction& db, const Run& run, std::span<const Failure> failures, const detectors::TrunkStreaks& streaks,
             const FormerNames& renames)
      : db_{db},
        run_{run},
        failures_{failures},
        streaks_{streaks},
        known_as_{service::known_as(db, tests_that_failed(failures), renames)} {
    TestSet known;
    TestSet flaky;
    for (const auto& failure : failures) {
      known.push_back(known_as(failure.test));
      if (failure.flakiness == Flakiness::flaky && !run.change.is_mainline() && !renames.contains(failure.test))
        flaky.push_back(failure.test);
    }
    known = as_set(std::move(known));
    entries_ = storage::quarantines_of_tests(db, known);
    have_flakes_ = storage::stamps_of_flakes(db, known);
    new_to_trunk_ = storage::tests_new_to_trunk(db, run.platform, as_set(std::move(flaky)));
    const auto waivers = waivers_for(db, run, new_to_trunk_);
    std::erase_if(new_to_trunk_, [&](TestId test) { return waivers.contains(test); });
    for (const auto& failure : failures) {
      scopes_.add(failure);
      if (has_past(known_as(failure.test))) scopes_of_flaky_.add(failure);
    }
  }

  // To be asked in the order of the failures.
  FailureFacts facts_of(const Test& test, const Failure& failure) {
    if (past_.test != test.id) past_ = {test.id};
    const auto& quarantine = entry_of(known_as(test.id));
    const bool is_flaky = failure.flakiness == Flakiness::flaky;
    const bool new_to_trunk = is_flaky && is_new(failure);
    FailureFacts facts{
        .run = run_,
        .failure = failure,
        .listings = detectors::listings_for(test, quarantine.listing, patterns_->of(test), run_.platform),
        .never_disable = db_.project.settings.protects(test),
        .new_to_trunk = new_to_trunk};
    facts.incident_is_shared = failure.incident && is_shared(failure.signature);
    facts.job_is_new = run_.usual_tests == 0 && !run_.chose_its_tests();
    facts.incident_is_chance = is_flaky && failure.incident && !run_.change.trunk && is_chance(failure);
    const bool listed = detectors::goes_by_flakes(facts.listings, run_.platform);
    if (has_past(known_as(test.id)) && (listed || !detectors::is_plain_flake(run_, failure, new_to_trunk)))
      facts.flake = profile(quarantine, listed);
    if (is_flaky && passes_in(failure.attempts) == 0)
      facts.failures_since_pass = detectors::failures_since_pass(results_on_commit(failure), run_);
    if (is_flaky) return facts;

    const auto streak = steady_streak_of(failure);
    if (!facts.flake.signatures.empty()) add_other_failures(facts, streak);
    facts.on_trunk = trunk_failure(failure, streak);
    if (facts.on_trunk) facts.on_trunk->known = particulars_on_trunk(db_, facts.on_trunk->failure, streak);
    return facts;
  }

 private:
  // Of one test, for all its variants.
  struct Past {
    TestId test;
    std::optional<FlakeProfile> profile;
    std::optional<std::vector<PastFailure>> on_commit;
    std::vector<TrackRecord> records;
  };

  TestId known_as(TestId test) const { return known_as_.at(test); }
  bool has_past(TestId test) const { return have_flakes_.contains(test) || entries_.contains(test); }

  const Quarantine& entry_of(TestId test) const {
    static const Quarantine blank;
    return entries_.contains(test) ? entries_.at(test) : blank;
  }

  std::vector<PastFailure> flakes_of(TestId test) {
    return have_flakes_.contains(test) ? known_flakes(db_, test, run_.change.mainline) : std::vector<PastFailure>{};
  }

  const FlakeProfile& profile(const Quarantine& quarantine, bool listed) {
    if (past_.profile) return *past_.profile;
    auto flakes = flakes_of(known_as(past_.test));
    detectors::claim_own_flakes(flakes, run_);
    return past_.profile.emplace(
        listed ? detectors::profile_of_listed(flakes, quarantine, run_.platform, run_.change, db_.project)
               : detectors::profile_of(flakes, quarantine, run_.platform, run_.change, db_.project));
  }

  void add_other_failures(FailureFacts& facts, const std::optional<TrunkStreak>& streak) {
    constexpr std::size_t most_own = 200;
    const auto& failure = facts.failure;
    if (!past_.on_commit) {
      auto& others = past_.on_commit.emplace(storage::unsettled_failures(db_, run_.commit_id, failure.test));
      std::erase_if(others, [&](const PastFailure& past) { return past.failure.run == run_.id; });
      const auto first = std::ranges::lower_bound(failures_, failure.test, {}, &Failure::test);
      for (auto own = first;
           own != failures_.end() && own->test == failure.test && own - first < std::ptrdiff_t{most_own}; ++own) {
        if (own->reliable && own->flakiness != Flakiness::flaky) others.push_back(as_past(run_, *own));
      }
      past_.records = storage::track_records_of(db_, known_as(failure.test));
    }
    detectors::add_other_failures(facts, *past_.on_commit, past_.records, streak, db_.project.settings,
                                  failed_pushes(failure));
  }

  // Another mainline may have tests that trunk never had.
  bool is_new(const Failure& failure) {
    return has_test(new_to_trunk_, failure.test) &&
           (run_.change.mainline.empty() || !base_ || base_ == run_.commit_id || !scopes_.ran(*base_, failure));
  }

  // How many pushes of this change in a row, just before this one, failed the test this way and never passed it.
  std::int64_t failed_pushes(const Failure& failure) {
    if (run_.change.trunk) return 0;
    if (!pushes_) pushes_ = storage::earlier_pushes(db_, run_);
    std::int64_t failed = 0;
    for (const auto push : *pushes_) {
      const auto& failures = scopes_of_flaky_.failures(push, failure);
      if (failures.empty() && scopes_of_flaky_.ran(push, failure)) break;
      if (failures.empty() || failures.back().failure.is_machines_fault()) continue;
      const auto& last = failures.back().failure;
      if (last.flakiness == Flakiness::flaky || !last.signatures.contains(failure.signature)) break;
      ++failed;
    }
    return failed;
  }

  std::optional<TrunkStreak> steady_streak_of(const Failure& failure) const {
    const auto found = run_.change.mainline.empty() ? streaks_.find({failure.test, failure.variant}) : streaks_.end();
    return found != streaks_.end() && found->second.steady_commits > 0 ? std::optional{found->second} : std::nullopt;
  }

  // Only a pass ends a streak, so it outlives a test that trunk has removed or now skips.
  bool has_moved_on(RunId last_run) {
    const auto [found, added] = moved_on_.try_emplace(last_run, false);
    if (added) found->second = storage::trunk_moved_on(db_, storage::find_run(db_, last_run).value());
    return found->second;
  }

  // At the run's base if trunk ran the test there, and else at trunk's newest run.
  std::optional<TrunkFailure> trunk_failure(const Failure& failure, const std::optional<TrunkStreak>& streak) {
    if (base_ && !run_.change.is_mainline() && base_ != run_.commit_id) {
      const auto failures = legs_.failures_shared_with(scopes_, *base_, failure);
      if (!failures.empty()) return detectors::failure_at_base(failures);
      if (!streak || scopes_.ran(*base_, failure)) return std::nullopt;
    }
    const auto commit = streak ? detectors::commit_to_blame(*streak, run_) : std::nullopt;
    if (!commit) return std::nullopt;
    if (streak->last_run == run_.id) return TrunkFailure{storage::sha_of(db_, *commit), failure};
    if (!run_.change.trunk &&
        (has_moved_on(streak->last_run) || legs_.failures_shared_with(scopes_, streak->last_commit, failure).empty()))
      return std::nullopt;
    for (const auto& there : scopes_.failures(streak->last_commit, failure)) {
      if (there.failure.run == streak->last_run) return TrunkFailure{storage::sha_of(db_, *commit), there.failure};
    }
    return std::nullopt;
  }

  std::vector<TestResult> results_on_commit(const Failure& failure) {
    const std::array own{as_past(run_, failure)};
    return detectors::with_failures(scopes_.results(run_.commit_id, failure), own);
  }

  bool passed_at_once_in_rerun(const Failure& failure) {
    return std::ranges::any_of(results_on_commit(failure), [&](const TestResult& result) {
      return result.run != run_.id && result.job == run_.job && result.attempts.starts_with('P');
    });
  }

  bool is_mostly_known_flakes(IncidentId incident) {
    std::int64_t sampled = 0;
    std::int64_t known = 0;
    for (const auto& failure : failures_) {
      if (failure.incident != incident) continue;
      known += detectors::profile_of(flakes_of(known_as(failure.test)), {}, run_.platform, run_.change, db_.project)
                   .seen_elsewhere.contains(failure.signature);
      if (++sampled == db_.project.settings.incident_tests) break;
    }
    return known * 2 > sampled;
  }

  // A few tests stand for all of their incident.
  bool is_chance(const Failure& failure) {
    const auto [found, added] = by_chance_.try_emplace(*failure.incident, false);
    if (added) found->second = passed_at_once_in_rerun(failure) || is_mostly_known_flakes(*failure.incident);
    return found->second;
  }

  bool is_shared(SignatureId signature) {
    const auto [found, added] = shared_.try_emplace(signature, false);
    if (!added) return found->second;
    if (!with_incidents_) {
      std::set<SignatureId> own;
      for (const auto& failure : failures_) own.insert(failure.signature);
      with_incidents_ = storage::signatures_with_incidents(db_, {own.begin(), own.end()});
    }
    if (!with_incidents_->contains(signature)) return false;
    const std::chrono::hours near{db_.project.settings.incident_hours};
    return found->second =
               std::ranges::any_of(storage::runs_with_incident(db_, signature, run_.time - near, run_.time + near),
                                   [&](const Run& other) { return detectors::shares_incident(run_, other); });
  }

  Transaction& db_;
  const Run& run_;
  std::span<const Failure> failures_;
  const detectors::TrunkStreaks& streaks_;
  std::map<TestId, TestId> known_as_;
  std::map<TestId, Quarantine> entries_;
  std::map<TestId, std::int64_t> have_flakes_;
  TestSet new_to_trunk_;
  std::shared_ptr<const Patterns> patterns_ = storage::current_patterns(db_);
  std::optional<CommitId> base_ = storage::find_commit(db_, run_.base);
  Scopes scopes_{db_, run_.platform};
  Scopes scopes_of_flaky_{db_, run_.platform};
  Legs legs_{db_, run_};
  Past past_;
  std::optional<std::vector<CommitId>> pushes_;
  std::map<RunId, bool> moved_on_;
  std::optional<std::set<SignatureId>> with_incidents_;
  std::map<SignatureId, bool> shared_;
  std::map<IncidentId, bool> by_chance_;
};

}  // namespace

std::vector<Judgement> judge_failures(Transaction& db, const Run& run, std::span<const Failure> failures,
                                      const std::map<TestId, Test>& tests, const detectors::TrunkStreaks& streaks,
                                      const FormerNames& renames) {
  std::vector<Judgement> judgements;
  if (failures.empty()) return judgements;
  FactLoader loader{db, run, failures, streaks, renames};
  judgements.reserve(failures.size());
  for (const auto& failure : failures)
    judgements.push_back(detectors::judge(loader.facts_of(tests.at(failure.test), failure), db.project.settings));
  return judgements;
}

}  // namespace deflake::service
