#include "detectors/flakes.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

namespace deflake::detectors {
namespace {

using Sightings = std::span<const Sighting>;

bool has_pass(const Sighting& sighting) { return passes_in(sighting.attempts) > 0; }
bool has_failure(const Sighting& sighting) { return failures_in(sighting.attempts) > 0; }

// Whether two runs of one attempt of one pipeline disagreed. The job then has legs that we cannot tell apart, in
// this attempt or any other.
bool has_disagreeing_legs(Sightings job) {
  struct Legs {
    std::set<RunId> runs;
    bool passed = false;
    bool failed = false;
  };
  std::map<std::pair<std::string_view, std::int64_t>, Legs> attempts;
  for (const auto& sighting : job) {
    if (sighting.ci_run.empty()) continue;
    auto& legs = attempts[{sighting.ci_run, sighting.attempt.value_or(1)}];
    legs.runs.insert(sighting.run);
    legs.passed |= has_pass(sighting);
    legs.failed |= has_failure(sighting);
    if (legs.runs.size() > 1 && legs.passed && legs.failed) return true;
  }
  return false;
}

// `alike` are in order, and known to share a configuration.
void settle(Sightings alike, std::map<RunId, Finding>& findings) {
  if (std::ranges::none_of(alike, has_pass)) return;
  const bool in_suite =
      std::ranges::any_of(alike, [](const auto& s) { return s.attempts.find('P') != Attempts::npos; });
  bool in_streak = false;
  for (const auto& sighting : alike) {
    std::int64_t flakes = 0;
    for (const char attempt : sighting.attempts) {
      if (!is_failure(attempt)) {
        in_streak = false;
      } else if (!sighting.incident && !in_streak) {
        in_streak = true;
        ++flakes;
      }
    }
    if (has_failure(sighting)) findings[sighting.run] = {Standing::flaky, in_suite, flakes};
  }
}

}  // namespace

std::map<RunId, Finding> find_flakes(std::vector<Sighting> sightings) {
  std::map<RunId, Finding> findings;
  const auto otherwise = std::ranges::any_of(sightings, has_pass) ? Standing::doubtful : Standing::unsettled;
  for (const auto& sighting : sightings) {
    if (has_failure(sighting)) findings[sighting.run] = {.standing = otherwise};
  }

  std::ranges::sort(sightings, {}, [](const Sighting& s) { return std::tie(s.job, s.time, s.attempt, s.run); });
  for (auto begin = sightings.begin(); begin != sightings.end();) {
    const auto end = std::find_if(begin, sightings.end(), [&](const auto& s) { return s.job != begin->job; });
    const Sightings job{begin, end};
    if (has_disagreeing_legs(job)) {
      for (const auto& run : job) settle({&run, 1}, findings);
    } else {
      settle(job, findings);
    }
    begin = end;
  }
  return findings;
}

}  // namespace deflake::detectors
