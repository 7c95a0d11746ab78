#include "detectors/quarantine/reconsidering.hpp"

#include "detectors/quarantine/disable.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/release.hpp"
#include "detectors/quarantine/terms.hpp"

namespace deflake::detectors {
namespace {

// What has released other platforms since the entry was opened has no bearing on this one.
std::vector<PastFailure> flakes_behind(const Quarantine& quarantine, const std::string& platform,
                                       std::span<const PastFailure> flakes) {
  std::vector<PastFailure> counted;
  std::ranges::copy_if(flakes, std::back_inserter(counted), [&](const PastFailure& flake) {
    const auto came_before = [&](const auto& release) {
      const auto& [released, mark] = release;
      return (released == platform || (released.empty() && mark.time < quarantine.listing.since)) &&
             !follows(flake, mark);
    };
    return flake.platform == platform && std::ranges::none_of(quarantine.releases, came_before);
  });
  return counted;
}

}  // namespace

std::vector<Decision> withdraw_unearned(Quarantine& quarantine, std::span<const PastFailure> flakes,
                                        const std::set<SignatureId>& lost, const Settings& settings) {
  Quarantine afresh;
  learn_signatures(afresh, flakes);
  std::erase_if(quarantine.signatures,
                [&](SignatureId id) { return lost.contains(id) && !afresh.signatures.contains(id); });

  auto& listing = quarantine.listing;
  auto doubted = listing.automatic;
  for (const auto& [platform, hold] : quarantine.held) doubted.insert(platform);
  const auto earned = std::erase_if(doubted, [&](const std::string& platform) {
    return ever_called_for_disable(flakes_behind(quarantine, platform, flakes), settings);
  });
  // One flake on trunk is enough to widen or reopen an entry that stands on other grounds.
  const bool stands = earned > 0 || listing.manual || !quarantine.releases.empty();
  std::vector<Decision> decisions;
  for (const auto& platform : doubted) {
    if (stands && recurs_on_trunk(flakes_behind(quarantine, platform, flakes), quarantine)) continue;
    quarantine.held.erase(platform);
    if (listing.automatic.erase(platform) > 0 && !listing.covers(platform))
      decisions.push_back({Action::enable, platform, "The flakes that remain do not call for a disable"});
  }
  if (!stands) quarantine.signatures.clear();
  tidy_terms(listing);
  return decisions;
}

bool forget_lost_flakes(TrackRecord& record, std::span<const PastFailure> flakes, const std::set<SignatureId>& lost) {
  std::set<SignatureId> signatures;
  std::set<std::string> variants;
  for (const auto& flake : flakes) {
    signatures.insert(flake.failure.signatures.begin(), flake.failure.signatures.end());
    if (flake.platform == record.platform) variants.insert(flake.failure.variant);
  }
  std::erase_if(record.signatures, [&](SignatureId id) { return lost.contains(id) && !signatures.contains(id); });
  std::erase_if(record.variants, [&](const std::string& variant) { return !variants.contains(variant); });
  return !record.variants.empty();
}

bool uncount_run(TrackRecord& record, const Run& run, const TrackedRun& tracked) {
  if (record.proof.commit == run.push()) record.proof = {};
  const bool in_streak = record.passes > 0 && run.time >= record.first_pass;
  std::int64_t passes = 0;
  std::int64_t failures = 0;
  for (const auto& seen : tracked.variants) {
    bool is_retry = false;
    for (const char attempt : seen.attempts) {
      if (std::exchange(is_retry, is_failure(attempt))) continue;
      passes += !is_failure(attempt) && in_streak ? 1 : 0;
      failures += is_failure(attempt) && seen.known && !seen.broken ? 1 : 0;
    }
  }
  const auto lessen = [](std::int64_t& count, std::int64_t by) { count = std::max<std::int64_t>(count - by, 0); };
  lessen(record.passes, passes);
  lessen(record.failed_first_tries, failures);
  lessen(record.span, failures);
  record.first_tries = std::max(record.first_tries - passes - failures, record.span);
  if (passes > 0 && run.time == record.last_pass) record.last_pass = record.first_pass;  // Until the next pass.
  return passes > 0;
}

std::optional<Decision> retract_release(Quarantine& quarantine, const Decision& release, const TrackRecord& record,
                                        const Run& run, bool had_passes, const Settings& settings) {
  if (release.action != Action::enable || release.run < run.id || !release.evidence.contains("passes") ||
      quarantine.listing.covers(record.platform) || settings.protects(quarantine.listing.test))
    return std::nullopt;
  const bool rests_on_it =
      had_passes || release.run == run.id || evidence_in<std::string>(release, "proved_at") == run.push();
  if (!rests_on_it || consider_releasing(record, settings)) return std::nullopt;
  std::erase_if(quarantine.releases, [&](const auto& entry) {
    return entry.first == record.platform || (entry.first.empty() && entry.second.time == release.time);
  });
  const Decision decision{Action::reopen,
                          record.platform,
                          fmt::format("Its release rested on run {}, which is void", run.id),
                          {{"release", release.id.value}}};
  const auto before = quarantine.listing;
  list_automatically(quarantine, {.platform = record.platform, .reason = before.reason}, before.since);
  return decision;
}

}  // namespace deflake::detectors
