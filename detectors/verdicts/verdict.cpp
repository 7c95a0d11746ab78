#include "detectors/verdicts/verdict.hpp"

#include <cmath>

#include <fmt/core.h>

#include "detectors/flakes/same_failure.hpp"
#include "detectors/runs/infrastructure.hpp"
#include "detectors/runs/mismatch.hpp"
#include "detectors/verdicts/retries.hpp"

namespace deflake::detectors {
namespace {

constexpr std::int64_t attempts_with_new_error = 10;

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

// A block is final, and an attempt is cheap. What made a flake fail may last through many retries, and past ones are a
// poor guide to how many. With an error that it has never flaked with, it more likely is a regression.
std::int64_t attempts_worth_making(const FailureFacts& facts) {
  const bool is_its_error = facts.flake.signatures.contains(facts.failure.signature);
  return (is_its_error ? most_attempts_while_red : attempts_with_new_error) - failures_in_a_row(facts);
}

Judgement as_new_flake(Proof missing, std::string reason) {
  return {.cause = Cause::new_flake, .reason = std::move(reason), .missing = missing};
}

// A pass on the same code excuses a failure, unless the pass had it easier or the change brought the flake.
std::optional<Judgement> as_suspect_flake(const FailureFacts& facts) {
  const auto& [failure, flake] = std::tie(facts.failure, facts.flake);
  const bool on_trunk = facts.run.change.trunk;
  if (!on_trunk && facts.new_to_trunk && flake.seen_elsewhere.empty() && flake.signatures.empty())
    return as_new_flake(Proof::same_failure, "It passed on retry, but it is new in this change and already flaky");
  if (!on_trunk && failure.incident && !facts.incident_is_shared && !facts.incident_is_chance) {
    return as_new_flake(Proof::proven_retry,
                        "It passed on retry, but many tests failed their first try with it, and on no other commit");
  }
  const bool known = flake.seen_elsewhere.contains(failure.signature) || flake.signatures.contains(failure.signature);
  // In a job's first run on trunk, there is nothing that the test could have regressed from.
  if (failure.passed_in_suite || known || !contains(failure.attempts, "F") || (on_trunk && facts.job_is_new))
    return std::nullopt;
  return as_new_flake(
      Proof::proven_retry,
      "It passed only alone, and is not known to flake with this error: another test may be disturbing it");
}

// What the code depends on may have changed since an earlier run of it passed.
Judgement as_flaky(const FailureFacts& facts, const Settings& settings) {
  Judgement judgement{Cause::flaky, true, fmt::format("It also passed on this commit on {}", facts.run.platform)};
  if (facts.failures_since_pass == 0) return judgement;
  judgement.attempts_to_settle = most_failures_in_a_row({}, settings) - facts.failures_since_pass + 1;
  if (judgement.attempts_to_settle > 0) return judgement;
  return {.reason = fmt::format("It passed on this commit, but has failed {} times in a row since",
                                facts.failures_since_pass),
          .missing = Proof::proven_retry};
}

std::optional<std::string> why_not_the_known_flake(const FailureFacts& facts, const Settings& settings) {
  const auto& flake = facts.flake;
  if (auto other = why_not_the_same_failure(facts.failure, flake.signatures, flake.known)) return other;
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
  if (why_not_the_same_failure(facts.failure, there.signatures, facts.on_trunk->known)) return std::nullopt;
  if (out_of_proportion(facts.failure.mismatch, there.mismatch, settings.mismatch_factor)) return std::nullopt;
  return Judgement{Cause::broken_trunk, !facts.run.change.trunk,
                   fmt::format("{} fails it the same way at {}",
                               facts.run.change.mainline.empty() ? "Trunk" : "Its target", facts.on_trunk->commit)};
}

// Where trunk has the same error, a person needs to be told why that is no excuse.
std::string unlike_trunk(const FailureFacts& facts) {
  if (!facts.on_trunk) return "";
  const auto other = why_not_the_same_failure(facts.failure, facts.failure.signatures, facts.on_trunk->known);
  return other ? fmt::format(". It fails at {} too, but {}", facts.on_trunk->commit, *other) : "";
}

std::optional<Judgement> as_disabled(const Listing& listing, const FailureFacts& facts) {
  if (!listing.manual || !listing.manual->covers(facts.run.platform) || facts.never_disable) return std::nullopt;
  const auto excuses = listing.excuses_on(facts.run.platform);
  const bool until_it_flakes = excuses == Excuses::every_failure_until_it_flakes;
  if (excuses == Excuses::known_flakes || (until_it_flakes && facts.flake.has_flaked_here)) return std::nullopt;
  return Judgement{Cause::disabled, true,
                   fmt::format("{} (its entry excuses every failure{})", listing.terms_on(facts.run.platform).reason,
                               until_it_flakes ? " until the test is seen to flake" : "")};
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
    return {Cause::new_failure,
            false,
            "It passed on this commit only in another job or leg, which may be another configuration: set 'variant'",
            {},
            Proof::same_code};
  }
  if (contains(facts.failure.attempts, "p")) {
    return {.reason = "It passes alone, and fails each time among the other tests: one of those may be disturbing it",
            .missing = Proof::proven_retry};
  }
  const auto known = unlike_flake ? fmt::format(". It is known to flake, but {}", *unlike_flake) : "";
  return {Cause::new_failure, false,
          fmt::format("It has not passed on this commit on {}{}{}", facts.run.platform, known, unlike_trunk(facts))};
}

// Nothing excuses the very failure that a change says it has fixed.
Judgement as_unfixed(const FailureFacts& facts, const Listing& listing, const Settings& settings) {
  const bool flaky = facts.failure.flakiness == Flakiness::flaky;
  if (auto machine = as_infrastructure(facts, settings); machine && !flaky) return *machine;
  return {flaky ? Cause::new_flake : Cause::new_failure, false,
          fmt::format("This change claims to fix {}, and the test still {}", listing.issue_name().text(),
                      flaky ? "flakes" : "fails")};
}

Judgement find_cause(const FailureFacts& facts, const Settings& settings) {
  const auto& run = facts.run;
  const auto claimed = [&](const Listing& listing) { return listing.is_fixed_by(run.fixes); };
  if (const auto lifted = std::ranges::find_if(facts.listings, claimed); lifted != facts.listings.end()) {
    return as_unfixed(facts, *lifted, settings);
  }
  for (const auto& listing : facts.listings) {
    if (auto judgement = as_disabled(listing, facts)) return *judgement;
  }
  if (facts.failure.flakiness == Flakiness::flaky) {
    if (auto suspect = as_suspect_flake(facts)) return *suspect;
    return as_flaky(facts, settings);
  }
  std::optional<std::string> unlike_flake;
  if (!facts.flake.signatures.empty()) {
    unlike_flake = facts.never_disable ? "the project never disables it" : why_not_the_known_flake(facts, settings);
    if (!unlike_flake) return as_known_flake(facts, settings);
  }
  if (auto judgement = as_broken_trunk(facts, settings)) return *judgement;
  if (auto judgement = as_infrastructure(facts, settings)) return *judgement;
  auto judgement = as_new(facts, unlike_flake);
  if (const auto more = attempts_worth_making(facts);
      unlike_flake && more > 0 && passes_in(facts.failure.attempts) == 0)
    judgement.attempts_to_settle = more;
  return judgement;
}

}  // namespace

Judgement judge(const FailureFacts& facts, const Settings& settings) {
  auto judgement = find_cause(facts, settings);
  if (!judgement.excused && !judgement.missing) judgement.missing = Proof::same_failure;
  if (judgement.excused || !facts.run.unstable_issue) return judgement;
  return {Cause::unstable, true,
          fmt::format("Issue {} calls its job unstable. {}", *facts.run.unstable_issue, judgement.reason)};
}

}  // namespace deflake::detectors
