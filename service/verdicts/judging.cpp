#include "service/verdicts/judging.hpp"

#include <algorithm>
#include <map>

#include "detectors/flakes/flake_profile.hpp"
#include "detectors/quarantine/release.hpp"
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
using storage::Transaction;

class Investigator {
 public:
  Investigator(Transaction& db, const Run& run)
      : db_{db}, run_{run}, patterns_{storage::pattern_listings(db)}, base_{storage::find_commit(db, run.base)} {}

  FailureFacts investigate(const Test& test, const Failure& failure) {
    const auto known_as = storage::successor_of(db_, test.id).value_or(test.id);
    const auto quarantine = storage::quarantine_of_test(db_, known_as).value_or(Quarantine{});
    const bool is_flaky = failure.flakiness == Flakiness::flaky;
    const bool new_to_trunk =
        is_flaky && !run_.change.trunk && storage::trunk_has_test(db_, run_.platform, test.id) == false;
    // Most failures are plain flakes, which their past has no bearing on.
    const bool is_plain = is_flaky && (run_.change.trunk || (failure.passed_in_suite && !new_to_trunk));
    auto flakes = is_plain ? std::vector<PastFailure>{} : storage::recent_flakes(db_, known_as, "", TimePoint{});
    for (auto& flake : flakes) {  // A branch and its pull request may be known to be one only by their commit.
      const bool own = flake.commit == run_.commit || flake.commit == run_.head;
      if (own && !run_.change.trunk && !flake.change.trunk) flake.change = run_.change;
    }
    FailureFacts facts{.run = run_,
                       .failure = failure,
                       .listings = listings_of(test, quarantine),
                       .never_disable = db_.project.settings.protects(test),
                       .flake = detectors::profile_of(flakes, quarantine, run_.platform, run_.change, db_.project)};
    facts.new_to_trunk = new_to_trunk;
    if (is_flaky) return facts;
    const auto streak = streak_of(failure);
    if (!facts.flake.signatures.empty()) add_other_failures(facts, streak);
    facts.on_trunk = trunk_failure(failure, streak);
    facts.incident_is_shared = failure.incident && is_shared(failure.signature);
    return facts;
  }

 private:
  std::vector<Listing> listings_of(const Test& test, const Quarantine& quarantine) const {
    std::vector<Listing> listings;
    if (quarantine.listing.covers(run_.platform)) listings.push_back(quarantine.listing);
    std::ranges::copy_if(patterns_, std::back_inserter(listings), [&](const Listing& listing) {
      return listing.covers(run_.platform) && listing.matches(test);
    });
    return listings;
  }

  std::optional<TrunkStreak> streak_of(const Failure& failure) {
    for (auto& streak : storage::load_streaks(db_, run_.platform, failure.test, failure.test)) {
      if (streak.variant == failure.variant && streak.steady_commits > 0) return streak;
    }
    return std::nullopt;
  }

  // Where it never flaked, the rate is that of the platform where it is judged.
  double rate_on(const std::string& platform, TestId test, double otherwise) {
    const auto record = storage::find_track_record(db_, platform, test);
    return record ? detectors::flake_rate(&*record, db_.project.settings) : otherwise;
  }

  void add_other_failures(FailureFacts& facts, const std::optional<TrunkStreak>& streak) {
    const auto& failure = facts.failure;
    const TrackRecord newly_flaky{.failed_first_tries = 2, .span = 2};
    const auto here = rate_on(run_.platform, failure.test, detectors::flake_rate(&newly_flaky, db_.project.settings));
    facts.chance_of_all_scopes = here;
    std::set<std::pair<std::string, std::string>> places{{run_.platform, failure.variant}};
    for (const auto& [platform, other] : storage::unsettled_failures(db_, run_.commit_id, failure.test)) {
      if (other.is_machines_fault() || !other.signatures.contains(failure.signature)) continue;
      if (platform == run_.platform && other.variant == failure.variant)
        facts.failures_on_commit += failures_in(other.attempts);
      if (!places.emplace(platform, other.variant).second) continue;
      ++facts.other_scopes;
      facts.chance_of_all_scopes *= rate_on(platform, failure.test, here);
    }
    if (!run_.change.trunk || !streak || run_.commit_id < streak->first_steady_commit) return;
    for (auto commits = streak->steady_commits; commits > 1 && facts.chance_of_all_scopes > 0; --commits) {
      facts.chance_of_all_scopes *= here;
    }
    facts.other_scopes += streak->steady_commits - 1;
  }

  // At the run's base if trunk ran the test there, and else at trunk's newest run.
  std::optional<TrunkFailure> trunk_failure(const Failure& failure, const std::optional<TrunkStreak>& streak) {
    if (base_ && !run_.change.trunk && base_ != run_.commit_id) {
      const Scope scope{*base_, run_.platform, failure.variant};
      const auto failures = storage::failures_in_scope(db_, scope, failure.test);
      if (!failures.empty()) {
        // A mass failure may be a bad machine's, unless a rerun had it too.
        const auto& there = failures.back().first;
        const bool is_real = there.infrastructure.empty() && (!there.incident || failures.size() > 1);
        const bool holds =
            there.flakiness != Flakiness::flaky && is_real && storage::find_run(db_, there.run)->change.trunk;
        return holds ? std::optional{TrunkFailure{run_.base, there}} : std::nullopt;
      }
      if (!storage::find_executions(db_, scope, {failure.test}, 1).empty()) return std::nullopt;
    }
    if (!streak || (run_.change.trunk && run_.commit_id <= streak->first_steady_commit)) return std::nullopt;
    // Only a pass ends a streak, so it outlives a test that trunk has removed or now skips.
    if (!run_.change.trunk && storage::trunk_moved_on(db_, storage::find_run(db_, streak->last_run).value()))
      return std::nullopt;
    auto there = storage::find_failure(db_, streak->last_run, failure.test, failure.variant);
    const auto commit = run_.change.trunk ? streak->first_steady_commit : streak->last_commit;
    return there ? std::optional{TrunkFailure{storage::sha_of(db_, commit), std::move(*there)}} : std::nullopt;
  }

  // A change that breaks many tests does so on each of its own pushes, which shows nothing about the machines.
  bool is_shared(SignatureId signature) {
    const auto [found, added] = shared_.try_emplace(signature, false);
    if (!added) return found->second;
    const std::chrono::hours near{db_.project.settings.incident_hours};
    for (const auto id : storage::runs_with_incident(db_, signature, run_.time - near, run_.time + near)) {
      const auto other = storage::find_run(db_, id).value();
      const bool elsewhere =
          other.commit_id != run_.commit_id && (other.change.trunk || !same_change(other.change, run_.change));
      found->second |= elsewhere && other.by.trusted;
    }
    return found->second;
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
  Investigator investigator{db, run};
  std::vector<TestId> ids(failures.size());
  std::ranges::transform(failures, ids.begin(), &Failure::test);
  const auto tests = storage::find_tests(db, ids);
  for (auto& failure : failures) {
    auto test = tests.at(failure.test);
    auto judgement = detectors::judge(investigator.investigate(test, failure), db.project.settings);
    judged.push_back({std::move(test), std::move(failure), std::move(judgement)});
  }
  return judged;
}

}  // namespace deflake::service
