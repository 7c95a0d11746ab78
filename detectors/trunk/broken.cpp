#include "detectors/trunk/broken.hpp"

#include <cmath>

#include <fmt/core.h>

namespace deflake::detectors {
namespace {

// A rerun of an older commit, or a result that arrived late.
bool is_past(const TrunkStreak& streak, const Run& run) { return run.on_trunk() < streak.last(); }

}  // namespace

TrunkStreak extend_streak(std::optional<TrunkStreak> streak, const Run& run, const Failure& failure) {
  if (streak && is_past(*streak, run)) return *streak;
  // Another error is another matter, unless the test is already known to be broken.
  if (!streak || (streak->state != StreakState::broken && !failure.signatures.contains(streak->signature))) {
    streak = {.test = failure.test,
              .platform = run.platform,
              .variant = failure.variant,
              .first_commit = run.commit_id,
              .first_time = run.time,
              .first_place = run.place};
  }
  if (run.commit_id != streak->last_commit) {
    ++streak->commits;
    if (streak->steady_commits++ == 0) {
      streak->first_steady_commit = run.commit_id;
      streak->first_steady_place = run.place;
    }
  }
  if (failure.flakiness == Flakiness::flaky) streak->steady_commits = 0;
  streak->signature = failure.signature;
  streak->last_commit = run.commit_id;
  streak->last_place = run.place;
  streak->last_run = run.id;
  streak->last_time = std::max(streak->last_time, run.time);
  return *streak;
}

std::optional<TrunkStreak> interrupt_streak(TrunkStreak streak, const Run& run) {
  if (is_past(streak, run)) return streak;
  if (run.commit_id != streak.last_commit) return std::nullopt;
  streak.steady_commits = 0;
  return streak;
}

Breakage breakage_of(const TrunkStreak& streak, double flake_rate, const Settings& settings) {
  const auto unlikely = [&](std::int64_t commits) { return std::pow(flake_rate, commits) < settings.broken_chance; };
  if (streak.state == StreakState::broken) return Breakage::none;
  if (streak.steady_commits >= settings.broken_commits && unlikely(streak.steady_commits)) return Breakage::steady;
  const bool always = streak.commits >= settings.broken_retry_commits && unlikely(streak.commits);
  return always && streak.state == StreakState::unexplained ? Breakage::on_first_try : Breakage::none;
}

Decision describe_breakage(Breakage breakage, const TrunkStreak& streak, const std::string& last_good,
                           const std::string& first_bad, const std::string& message) {
  const auto commits = breakage == Breakage::steady ? streak.steady_commits : streak.commits;
  const auto history =
      last_good.empty()
          ? fmt::format("It was not seen to pass before {}, so no commit is known to be at fault", first_bad)
          : fmt::format("The first bad commit is {}, and the last good one is {}", first_bad, last_good);
  Decision decision{.action = Action::broken,
                    .platform = streak.platform,
                    .reason = fmt::format("{} on {} in a row on {}. {}",
                                          breakage == Breakage::steady ? "Failed" : "Failed at the first try",
                                          count_of(commits, "trunk commit"), streak.platform, history),
                    .evidence = {{"first_bad", first_bad}, {"failing_commits", commits}, {"message", message}}};
  if (!last_good.empty()) decision.evidence["last_good"] = last_good;
  if (!streak.variant.empty()) decision.evidence["variant"] = streak.variant;
  return decision;
}

}  // namespace deflake::detectors
