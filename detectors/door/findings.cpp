#include "detectors/door/findings.hpp"

#include "detectors/door/repeats.hpp"
#include "detectors/quarantine/disable.hpp"
#include "model/runs/leg.hpp"

namespace deflake::detectors {
namespace {

// Another job may be a configuration in which the test never flaked, so its passes clear nothing.
bool bears_on(const Run& earlier, const Run& run) {
  return same_change(earlier.change, run.change) && (earlier.by.trusted || !run.by.trusted) &&
         earlier.platform == run.platform && earlier.variant == run.variant &&
         without_shard(earlier.job, earlier.shard, earlier.shards) == without_shard(run.job, run.shard, run.shards);
}

std::string figures_of(const DoorFinding& finding, const Attempts& at_base, const TestPast& past) {
  const auto elsewhere = !at_base.empty() ? fmt::format(", {} of {} at the base", failures_in(at_base), at_base.size())
                         : past.trunk_runs > 0
                             ? fmt::format(", {} of {} on trunk", past.trunk_failures, past.trunk_runs)
                             : "";
  return fmt::format("Failed {} of {} here{}", finding.failures, finding.attempts, elsewhere);
}

std::string_view words_for(Suspicion why) {
  constexpr auto words = std::to_array<std::string_view>(
      {"The change does not edit it, but may have disturbed what it tests", "It is new in this change",
       "This change edits it", "This change edits its file"});
  return words.at(static_cast<std::size_t>(why));
}

DoorFinding as_found(const Run& run, const VettedTest& vetted, Suspicion why, const TestPast& past,
                     const Settings& settings) {
  const auto attempts = attempts_here(vetted);
  DoorFinding finding{.why = why,
                      .found_on = run.edited_push(),
                      .failures = failures_in(attempts),
                      .attempts = std::ssize(attempts),
                      .trunk_runs = past.trunk_runs,
                      .trunk_failures = past.trunk_failures,
                      .message = vetted.message,
                      .command = vetted.command};
  const bool is_untold = why == Suspicion::flaked && vetted.at_base.empty() && needs_the_base(finding, settings);
  const bool fails_at_base = failures_in(vetted.at_base) > 0;
  finding.state = fails_at_base ? FindingState::flaky_before
                  : is_untold   ? FindingState::undecided
                                : FindingState::found;
  finding.reason = fmt::format("{}. {}", figures_of(finding, vetted.at_base, past),
                               fails_at_base ? "It was flaky before this change"
                               : is_untold   ? "Too little is known of it to blame this change"
                                             : words_for(why));
  return finding;
}

DoorFinding as_carried(const Run& run, DoorFinding finding, std::int64_t passes, const Settings& settings) {
  const auto seen =
      fmt::format("Failed {} of {} at {}", finding.failures, finding.attempts, finding.found_on.substr(0, 12));
  finding.state = FindingState::standing;
  if (finding.found_on == run.edited_push()) {
    finding.reason = seen + ", which is this push. Running it again clears nothing";
    return finding;
  }
  finding.passes += passes;
  finding.passes_needed = passes_to_clear(finding.failures, finding.attempts, settings);
  if (finding.passes >= finding.passes_needed) finding.state = FindingState::cleared;
  finding.reason = finding.blocks()
                       ? fmt::format(
                             "{}, and has passed only {} of the {} repeats that would clear that. Each run of this "
                             "push adds those that it has time for, and a maintainer can waive it",
                             seen, finding.passes, finding.passes_needed)
                       : fmt::format("{}, and has now passed {} times in a row", seen, finding.passes);
  return finding;
}

}  // namespace

std::map<TestId, DoorFinding> open_findings(std::span<const PastFinding> past, const Run& run) {
  std::map<TestId, DoorFinding> open;
  std::map<TestId, CommitId> found_at;
  const auto& push = run.edited_push();
  for (const auto& [finding, earlier] : past) {
    const auto test = finding.test.id;
    const auto known = open.find(test);
    if (!bears_on(earlier, run) || (known != open.end() && known->second.found_on == push)) continue;
    if (finding.state == FindingState::found) {
      open[test] = finding;
      found_at[test] = earlier.commit_id;
    }
    // A push from before the flake may be built again, and proves nothing.
    if (known == open.end() || earlier.commit_id < found_at.at(test)) continue;
    if (finding.state == FindingState::standing && earlier.edited_push() == push) known->second.passes = finding.passes;
    if (finding.state == FindingState::cleared) open.erase(known);
  }
  return open;
}

bool was_flaky_before(std::span<const PastFailure> flakes, const Quarantine& quarantine, SignatureId now,
                      const Run& run, const Project& project) {
  if (quarantine.listing.is_open() || !quarantine.held.empty()) return true;
  auto since = TimePoint::min();
  for (const auto& [platform, release] : quarantine.releases) {
    if (release.time < window_start(project.time, project.settings)) since = std::max(since, release.time);
  }
  std::int64_t count = 0;
  for (const auto& flake : flakes) {
    const bool is_own = same_change(flake.change, run.change) || is_among(flake.commit, {run.commit, run.head});
    if (is_own || flake.time <= since) continue;
    count += flake.failure.signatures.contains(now) ? 2 : flake.failure.flakes;
  }
  return count >= 2;
}

void lift_if_excused(DoorFinding& finding, const TestPast& past) {
  if (!finding.blocks() && finding.state != FindingState::undecided) return;
  const auto seen = fmt::format("Failed {} of {} on this change", finding.failures, finding.attempts);
  // What other changes show of a new test may be this very flake.
  if (past.was_flaky && finding.why != Suspicion::is_new) {
    finding.state = FindingState::flaky_before;
    finding.reason = seen + ". It flakes without this change too";
  } else if (past.waiver) {
    finding.state = FindingState::waived;
    finding.reason = fmt::format("{}. {}", seen, *past.waiver);
  }
}

std::optional<DoorFinding> judge_at_the_door(const Run& run, const VettedTest* vetted, const DoorFinding* open,
                                             const TestPast& past, const Settings& settings) {
  const auto attempts = vetted == nullptr ? "" : attempts_here(*vetted);
  const bool fails_again =
      open != nullptr && vetted != nullptr && failures_in(attempts) > 0 && open->found_on != run.edited_push();
  std::optional<DoorFinding> finding;
  if (fails_again || (open == nullptr && vetted != nullptr && weigh_repeats(*vetted, settings) == Vetted::flaky)) {
    finding = as_found(run, *vetted, fails_again ? open->why : vetted->why, past, settings);
    if (fails_again && finding->state == FindingState::undecided) finding->state = FindingState::found;
  } else if (open != nullptr) {
    finding = as_carried(run, *open, passes_in(attempts), settings);
  } else {
    return std::nullopt;
  }
  finding->run = run.id;
  lift_if_excused(*finding, past);
  return finding;
}

bool needs_the_base(const DoorFinding& finding, const Settings& settings) {
  const bool is_fresh = finding.state == FindingState::found || finding.state == FindingState::undecided;
  return is_fresh && (finding.trunk_runs < settings.door_trunk_runs || finding.trunk_failures > 0);
}

std::int64_t count_blocking(std::span<const DoorFinding> findings) {
  return std::ranges::count_if(findings, &DoorFinding::blocks);
}

bool is_stopped(const Test& test, std::span<const DoorFinding> findings) {
  return std::ranges::any_of(findings, [&](const DoorFinding& finding) {
    return finding.blocks() && finding.test.name == test.name && finding.test.suite == test.suite;
  });
}

}  // namespace deflake::detectors
