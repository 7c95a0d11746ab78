#include "detectors/quarantine/disable.hpp"

#include "detectors/quarantine/life_cycle.hpp"

namespace deflake::detectors {
namespace {

using Flakes = std::vector<PastFailure>;

constexpr std::size_t examples_kept = 20;
constexpr std::chrono::minutes clock_skew{1};

Flakes flakes_that_count(const Candidate& candidate, const Settings& settings) {
  const auto release = release_of(candidate.quarantine, candidate.platform);
  const auto& rejections = candidate.quarantine.rejections;
  const auto rejection = rejections.find(candidate.platform);
  Flakes counted;
  for (const auto& flake : candidate.flakes) {
    if (flake.time < window_start(candidate.project_time, settings)) continue;
    if (rejection != rejections.end() && !follows(flake, rejection->second)) continue;
    if (!release || follows(flake, *release)) counted.push_back(flake);
  }
  return counted;
}

std::int64_t count_flakes(const Flakes& flakes) {
  std::int64_t count = 0;
  for (const auto& flake : flakes) count += flake.failure.flakes;
  return count;
}

std::int64_t count_changes(const Flakes& flakes) {
  std::vector<Change> changes;
  // Pull requests first, so that a branch joins its pull request in whichever order they came.
  for (const bool with_pr : {true, false}) {
    for (const auto& flake : flakes) {
      const auto same = [&](const Change& change) { return same_change(change, flake.change); };
      if (flake.change.pr.has_value() == with_pr && std::ranges::none_of(changes, same))
        changes.push_back(flake.change);
    }
  }
  return std::ssize(changes);
}

bool calls_for_disable(const Flakes& flakes, const Settings& settings) {
  const bool on_trunk = std::ranges::any_of(flakes, [](const auto& flake) { return flake.change.trunk; });
  return (on_trunk && count_flakes(flakes) >= settings.disable_flakes) ||
         count_changes(flakes) >= settings.disable_branches;
}

Decision describe(const Flakes& flakes, const Candidate& candidate) {
  std::set<RunId> runs;
  std::set<std::pair<CommitId, std::string>> scopes;
  std::vector<std::int64_t> example_runs;
  std::vector<std::string> example_commits;
  std::int64_t failures = 0;
  std::int64_t passes = 0;
  auto first = candidate.project_time;
  for (const auto& flake : flakes) {
    first = std::min(first, flake.time);
    if (runs.insert(flake.failure.run).second && runs.size() <= examples_kept) {
      example_runs.push_back(flake.failure.run.value);
      if (std::ranges::count(example_commits, flake.commit) == 0) example_commits.push_back(flake.commit);
    }
    if (!scopes.emplace(flake.commit_id, flake.failure.variant).second) continue;
    failures += flake.failures_on_commit;
    passes += flake.passes_on_commit;
  }
  return {.platform = candidate.platform,
          .reason = fmt::format("Flaky in {} on {} within {}: {}, {}", count_of(std::ssize(runs), "run"),
                                candidate.platform, describe_span(candidate.project_time - first),
                                count_of(failures, "failure"), count_of(passes, "pass", "passes")),
          .evidence = {{"flakes", count_flakes(flakes)},
                       {"failures", failures},
                       {"passes", passes},
                       {"runs", example_runs},
                       {"commits", example_commits},
                       {"first_seen", format_time(first)},
                       {"message", flakes.front().failure.message}}};
}

}  // namespace

bool follows(const PastFailure& flake, const ReleaseMark& release) {
  return flake.commit_id > release.last_commit && flake.time >= release.time - clock_skew;
}

bool recurs_on_trunk(std::span<const PastFailure> flakes, const Quarantine& quarantine) {
  return std::ranges::any_of(flakes, [&](const auto& flake) {
    return flake.change.trunk &&
           std::ranges::any_of(flake.failure.signatures, [&](auto id) { return quarantine.signatures.contains(id); });
  });
}

TimePoint window_start(TimePoint project_time, const Settings& settings) {
  return project_time - std::chrono::days{settings.window_days};
}

bool ever_called_for_disable(std::span<const PastFailure> flakes, const Settings& settings) {
  return std::ranges::any_of(flakes, [&](const PastFailure& last) {
    Flakes window;
    std::ranges::copy_if(flakes, std::back_inserter(window), [&](const PastFailure& flake) {
      return flake.time <= last.time && flake.time >= window_start(last.time, settings);
    });
    return calls_for_disable(window, settings);
  });
}

std::optional<Decision> consider_disabling(const Candidate& candidate, const Settings& settings) {
  const auto& quarantine = candidate.quarantine;
  if (quarantine.listing.covers(candidate.platform) || quarantine.held.contains(candidate.platform))
    return std::nullopt;
  const auto flakes = flakes_that_count(candidate, settings);
  if (!calls_for_disable(flakes, settings) && !recurs_on_trunk(flakes, quarantine)) return std::nullopt;
  auto decision = describe(flakes, candidate);
  decision.action = listing_action(quarantine, candidate.platform);
  return decision;
}

}  // namespace deflake::detectors
