#include "detectors/flakes/flake_profile.hpp"

#include "detectors/quarantine/disable.hpp"

namespace deflake::detectors {

FlakeProfile profile_of(std::span<const PastFailure> flakes, const Quarantine& quarantine, const std::string& platform,
                        const Change& change, const Project& project) {
  const auto& settings = project.settings;
  // Where a person has yet to agree to a listing, or has refused it, flakes elsewhere must not excuse it anyway.
  const bool awaits_person =
      !quarantine.listing.covers(platform) &&
      (settings.advisory || quarantine.held.contains(platform) || quarantine.rejections.contains(platform));
  FlakeProfile profile{.signatures = quarantine.signatures};
  for (const auto& flake : flakes) {
    // A change's own flakes may be its own doing.
    if (same_change(flake.change, change) || flake.time < window_start(project.time, settings)) continue;
    profile.seen_elsewhere.insert(flake.failure.signatures.begin(), flake.failure.signatures.end());
  }
  if (!awaits_person) profile.signatures.insert(profile.seen_elsewhere.begin(), profile.seen_elsewhere.end());

  for (const auto& flake : flakes) {
    const auto& failure = flake.failure;
    if ((!change.trunk && same_change(flake.change, change)) || !profile.signatures.contains(failure.signature))
      continue;
    widen(profile.worst, failure.mismatch);
    profile.recoveries += failure.flakes;
    for (std::size_t at = 1; at < failure.attempts.size(); ++at) {
      if (is_failure(failure.attempts[at - 1]) && is_failure(failure.attempts[at])) ++profile.failed_retries;
    }
  }
  return profile;
}

}  // namespace deflake::detectors
