#include "detectors/verdicts/facts.hpp"

#include <cmath>
#include <iterator>

#include "detectors/quarantine/release.hpp"

namespace deflake::detectors {

bool is_plain_flake(const Run& run, const Failure& failure, bool new_to_trunk) {
  return failure.flakiness == Flakiness::flaky && failure.passed_in_suite && (run.change.trunk || !new_to_trunk);
}

std::int64_t failures_since_pass(std::vector<TestResult> results, const Run& run) {
  std::erase_if(results, [&](const TestResult& result) { return result.job != run.job; });
  std::ranges::sort(results, std::greater{}, [](const TestResult& result) {
    return std::pair{result.time, result.run};
  });
  std::int64_t failures = 0;
  bool includes_run = false;
  for (const auto& result : results) {
    if (passes_in(result.attempts) > 0) break;
    includes_run |= result.run == run.id;
    if (!result.machines_fault) failures += failures_in(result.attempts);
  }
  return includes_run ? failures : 0;
}

void claim_own_flakes(std::span<PastFailure> flakes, const Run& run) {
  for (auto& flake : flakes) {
    const bool own = flake.commit == run.commit || flake.commit == run.head;
    if (own && !run.change.trunk && !flake.change.trunk) flake.change = run.change;
  }
}

std::vector<Listing> listings_for(const Test& test, const Listing& own, std::span<const Listing> patterns,
                                  const std::string& platform) {
  std::vector<Listing> listings;
  if (own.covers(platform)) listings.push_back(own);
  std::ranges::copy_if(patterns, std::back_inserter(listings),
                       [&](const Listing& listing) { return listing.covers(platform) && listing.matches(test); });
  return listings;
}

bool goes_by_flakes(std::span<const Listing> listings, const std::string& platform) {
  return std::ranges::any_of(listings, [&](const Listing& listing) {
    return listing.manual && listing.manual->covers(platform) && listing.excuses_on(platform) != Excuses::every_failure;
  });
}

void add_other_failures(FailureFacts& facts, std::span<const PastFailure> others, std::span<const TrackRecord> records,
                        const std::optional<TrunkStreak>& streak, const Settings& settings,
                        std::int64_t failed_pushes) {
  const auto& run = facts.run;
  const auto record_on = [&](const std::string& platform, const TrackRecord* otherwise) {
    const auto found = std::ranges::find(records, platform, &TrackRecord::platform);
    return found == records.end() ? otherwise : &*found;
  };
  const TrackRecord newly_flaky{.failed_first_tries = 2, .span = 2};
  const auto* const here = record_on(run.platform, &newly_flaky);
  const auto rate_here = facts.chance_of_all_scopes = flake_rate(here, settings);
  std::set<std::pair<std::string, std::string>> scopes{{run.platform, facts.failure.variant}};
  for (const auto& past : others) {
    const auto& other = past.failure;
    if (other.is_machines_fault() || !other.signatures.contains(facts.failure.signature)) continue;
    if (past.platform == run.platform && other.variant == facts.failure.variant)
      facts.failures_on_commit += failures_in(other.attempts);
    if (!scopes.emplace(past.platform, other.variant).second) continue;
    ++facts.other_scopes;
    facts.chance_of_all_scopes *= flake_rate(record_on(past.platform, here), settings);
  }
  const bool in_streak = run.change.trunk && streak && !(run.on_trunk() < streak->first_steady());
  const auto just_before = in_streak ? streak->steady_commits - 1 : failed_pushes;
  facts.other_scopes += just_before;
  facts.chance_of_all_scopes *= std::pow(rate_here, just_before);
}

std::optional<TrunkFailure> failure_at_base(std::span<const PastFailure> failures) {
  const auto& last = failures.back();
  // A mass failure may be a bad machine's, unless a rerun had it too.
  const bool is_real = last.failure.infrastructure.empty() && (!last.failure.incident || failures.size() > 1);
  if (!is_real || !last.change.is_mainline() || last.failure.flakiness == Flakiness::flaky) return std::nullopt;
  return TrunkFailure{last.commit, last.failure};
}

std::optional<CommitId> commit_to_blame(const TrunkStreak& streak, const Run& run) {
  if (!run.change.trunk) return streak.last_commit;
  return streak.first_steady() < run.on_trunk() ? std::optional{streak.first_steady_commit} : std::nullopt;
}

// A change that breaks many tests does so on each of its own pushes, which shows nothing about the machines.
bool shares_incident(const Run& run, const Run& other) {
  return other.by.trusted && other.change.is_known() && other.commit_id != run.commit_id &&
         (other.change.trunk || !same_change(other.change, run.change));
}

}  // namespace deflake::detectors
