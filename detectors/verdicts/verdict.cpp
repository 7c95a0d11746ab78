#include "detectors/verdicts/verdict.hpp"

#include <cmath>

#include <fmt/core.h>

#include "detectors/runs/infrastructure.hpp"
#include "detectors/runs/mismatch.hpp"

namespace deflake::detectors {
namespace {

bool includes(const std::set<SignatureId>& all, const std::set<SignatureId>& some) {
  return std::includes(all.begin(), all.end(), some.begin(), some.end());
}

std::int64_t failures_in_a_row(const FailureFacts& facts) {
  return std::max(facts.failures_on_commit, failures_in(facts.failure.attempts));
}

// The half keeps a short history from saying "never" or "always".
double chance_retry_fails(const FlakeProfile& flake) {
  return (static_cast<double>(flake.failed_retries) + 0.5) /
         static_cast<double>(flake.failed_retries + flake.recoveries + 1);
}

// The longest run of failures that this flake's past retries make likely enough.
std::int64_t most_failures_in_a_row(const FlakeProfile& flake, const Settings& settings) {
  return 1 + std::llround(std::floor(std::log(settings.known_flake_chance) / std::log(chance_retry_fails(flake))));
}

std::optional<std::string> why_the_change_is_suspect(const FailureFacts& facts) {
  if (facts.run.change.trunk) return std::nullopt;
  const auto& flake = facts.flake;
  if (facts.new_to_trunk && flake.seen_elsewhere.empty() && flake.signatures.empty()) {
    return "It passed on retry, but it is new in this change and already flaky";
  }
  const auto signature = facts.failure.signature;
  const bool known = flake.seen_elsewhere.contains(signature) || flake.signatures.contains(signature);
  const bool failed_in_suite = contains(facts.failure.attempts, "F");
  if (facts.failure.passed_in_suite || known || !failed_in_suite) return std::nullopt;
  return "It passed only alone, and no other branch has this error: a test in this change may be disturbing it";
}

std::optional<std::string> why_not_the_known_flake(const FailureFacts& facts, const Settings& settings) {
  const auto& flake = facts.flake;
  if (!includes(flake.signatures, facts.failure.signatures)) return "it has never flaked with this error";
  if (failures_in_a_row(facts) > most_failures_in_a_row(flake, settings)) {
    return fmt::format("it failed {} times in a row, which its flakes hardly ever do", failures_in_a_row(facts));
  }
  if (facts.other_scopes > 0 && facts.chance_of_all_scopes < settings.broken_chance) {
    return fmt::format(
        "it fails the same way on {}, which is too many for its flake rate",
        count_of(facts.other_scopes, "other commit or configuration", "other commits or configurations"));
  }
  return out_of_proportion(facts.failure.mismatch, flake.worst, settings.mismatch_factor);
}

Judgement as_known_flake(const FailureFacts& facts, const Settings& settings) {
  const auto more = most_failures_in_a_row(facts.flake, settings) - failures_in_a_row(facts) + 1;
  const auto listed = facts.listings.empty() ? "" : fmt::format(", for which it is disabled on {}", facts.run.platform);
  return {Cause::known_flake, true,
          fmt::format("It looks like its known flake{}. {} would settle it", listed, count_of(more, "more attempt")),
          more};
}

std::optional<Judgement> as_broken_trunk(const FailureFacts& facts, const Settings& settings) {
  if (!facts.on_trunk) return std::nullopt;
  const auto& there = facts.on_trunk->failure;
  if (!includes(there.signatures, facts.failure.signatures)) return std::nullopt;
  if (out_of_proportion(facts.failure.mismatch, there.mismatch, settings.mismatch_factor)) return std::nullopt;
  return Judgement{Cause::broken_trunk, !facts.run.change.trunk,
                   fmt::format("Trunk fails it the same way at {}", facts.on_trunk->commit)};
}

std::optional<Judgement> as_infrastructure(const FailureFacts& facts, const Settings& settings) {
  const auto& name = facts.failure.infrastructure;
  if (name.empty() && !facts.incident_is_shared) return std::nullopt;
  const bool excused = is_excused_infrastructure(name, settings);
  const auto what = name.empty() ? "It belongs to a mass failure that other commits suffer too"
                                 : fmt::format("It matches the infrastructure pattern {}", quote(name));
  return Judgement{Cause::infrastructure, excused, what + (excused ? "" : ". Rerun the job")};
}

Judgement as_new(const FailureFacts& facts, const std::optional<std::string>& unlike_flake) {
  if (facts.failure.flakiness == Flakiness::doubtful) {
    return {Cause::new_failure, false,
            "It passed on this commit only in another job or leg, which may be another configuration: set 'variant'"};
  }
  const auto known = unlike_flake ? fmt::format(". It is known to flake, but {}", *unlike_flake) : "";
  return {Cause::new_failure, false,
          fmt::format("It has not passed on this commit on {}{}", facts.run.platform, known)};
}

// Nothing excuses the very failure that a change says it has fixed.
Judgement as_unfixed(const FailureFacts& facts, const Listing& listing, const Settings& settings) {
  if (auto machine = as_infrastructure(facts, settings); machine && facts.failure.flakiness != Flakiness::flaky)
    return *machine;
  const bool flaky = facts.failure.flakiness == Flakiness::flaky;
  return {flaky ? Cause::new_flake : Cause::new_failure, false,
          fmt::format("This change claims to fix #{}, and the test still {}", listing.number(),
                      flaky ? "flakes" : "fails")};
}

Judgement find_cause(const FailureFacts& facts, const Settings& settings) {
  const auto& run = facts.run;
  const auto claimed = [&](const Listing& listing) { return listing.is_fixed_by(run.fixes); };
  if (const auto lifted = std::ranges::find_if(facts.listings, claimed); lifted != facts.listings.end()) {
    return as_unfixed(facts, *lifted, settings);
  }
  for (const auto& listing : facts.listings) {
    const bool by_hand = listing.manual && listing.manual->covers(run.platform);
    if (by_hand && !facts.never_disable) return {Cause::disabled, true, listing.reason};
  }
  if (facts.failure.flakiness == Flakiness::flaky) {
    if (auto suspicion = why_the_change_is_suspect(facts)) return {Cause::new_flake, false, std::move(*suspicion)};
    return {Cause::flaky, true, fmt::format("It also passed on this commit on {}", run.platform)};
  }
  std::optional<std::string> unlike_flake;
  if (!facts.flake.signatures.empty()) {
    unlike_flake = facts.never_disable ? "the project never disables it" : why_not_the_known_flake(facts, settings);
    if (!unlike_flake) return as_known_flake(facts, settings);
  }
  if (auto judgement = as_broken_trunk(facts, settings)) return *judgement;
  if (auto judgement = as_infrastructure(facts, settings)) return *judgement;
  return as_new(facts, unlike_flake);
}

}  // namespace

Judgement judge(const FailureFacts& facts, const Settings& settings) {
  auto judgement = find_cause(facts, settings);
  if (judgement.excused || !facts.run.unstable_issue) return judgement;
  return {Cause::unstable, true,
          fmt::format("Issue {} calls its job unstable. {}", *facts.run.unstable_issue, judgement.reason)};
}

}  // namespace deflake::detectors
