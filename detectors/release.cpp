#include "detectors/release.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "detectors/statistics.hpp"
#include "model/text.hpp"

namespace deflake::detectors {
namespace {

using Days = std::chrono::duration<double, std::ratio<86'400>>;

void restart(Watch& watch, RunId run, TimePoint time) {
  watch.last_failed_run = std::max(watch.last_failed_run, run);
  // A result that arrives late may be older than the whole streak.
  if (time >= watch.first_pass) watch.passes = 0;
  watch.last_failure = std::max(watch.last_failure, time);
}

void count_failure(Watch& watch) {
  ++watch.failed_trials;
  watch.span = watch.trials;
}

void count_pass(Watch& watch, TimePoint time) {
  if (time < watch.last_failure) return;
  watch.first_pass = watch.passes == 0 ? time : std::min(watch.first_pass, time);
  watch.last_pass = watch.passes == 0 ? time : std::max(watch.last_pass, time);
  ++watch.passes;
}

// An order-dependent flake passes alone, so such passes count only where it failed alone or can get no others.
bool counts_alone(const Watch& watch, TimePoint time, const Settings& settings) {
  const bool skipped_elsewhere = watch.last_skipped > watch.last_in_suite &&
                                 time - watch.last_in_suite >= std::chrono::hours{settings.release_hours};
  return watch.fails_alone || skipped_elsewhere;
}

// The first failure only opened the span. Without the prior runs, two quick failures would make a rate of a half.
double low_rate(const Watch& watch, const Settings& settings) {
  const auto events = std::max<std::int64_t>(watch.failed_trials - 1, 0);
  return std::max(rate_quantile(events, watch.span + settings.release_prior_runs, settings.release_quantile),
                  settings.release_min_rate);
}

}  // namespace

void observe(Watch& watch, const Observation& seen, const Settings& settings) {
  if (seen.known && contains(seen.attempts, "f")) watch.fails_alone = true;
  if (seen.attempts.starts_with('P')) watch.last_in_suite = std::max(watch.last_in_suite, seen.time);
  const bool alone_counts = counts_alone(watch, seen.time, settings);
  bool is_retry = false;
  for (const char attempt : seen.attempts) {
    const bool counts = !std::exchange(is_retry, is_failure(attempt)) && (attempt < 'a' || alone_counts);
    if (!is_failure(attempt)) {
      if (counts && seen.is_claimed_fix) ++watch.proof.passes;
      if (counts && !seen.is_claimed_fix) ++watch.trials, count_pass(watch, seen.time);
      continue;
    }
    if (seen.is_claimed_fix) watch.proof.passes = 0;
    if (seen.known) {
      restart(watch, seen.run, seen.time);
      if (counts && !seen.broken) ++watch.trials, count_failure(watch);
    }
  }
}

void observe_late_flake(Watch& watch, const PastFailure& flake) {
  if (flake.failure.run <= watch.last_failed_run) return;
  watch.fails_alone |= contains(flake.failure.attempts, "f");
  restart(watch, flake.failure.run, flake.time);
  ++watch.trials;
  count_failure(watch);
}

double flake_rate(const Watch* watch, const Settings& settings) {
  if (watch == nullptr) return settings.release_min_rate;
  return static_cast<double>(watch->failed_trials + 1) /
         static_cast<double>(watch->span + settings.release_prior_runs + 1);
}

std::int64_t passes_needed(double rate, const Settings& settings) {
  const auto passes = std::log(settings.release_odds * rate) / -std::log1p(-std::min(rate, 0.999));
  const auto most = static_cast<double>(std::max(settings.release_min_passes, settings.release_max_passes));
  return std::llround(std::clamp(std::ceil(passes), static_cast<double>(settings.release_min_passes), most));
}

std::int64_t passes_needed(const Watch& watch, const Settings& settings) {
  const auto longer = 1 + settings.release_reopen_share * static_cast<double>(watch.reopenings);
  return std::llround(std::ceil(static_cast<double>(passes_needed(low_rate(watch, settings), settings)) * longer));
}

Progress progress_of(const Watch& watch, TimePoint project_time, const Settings& settings) {
  Progress progress{watch.platform, watch.passes, passes_needed(watch, settings)};
  progress.isolated_passes_count = counts_alone(watch, project_time, settings);
  progress.summary = fmt::format("{} of {} passes", progress.passes, progress.passes_needed);
  const auto elapsed = Days{project_time - watch.last_failure}.count();
  if (watch.passes == 0 || elapsed <= 0) return progress;
  const auto left = static_cast<double>(std::max<std::int64_t>(progress.passes_needed - watch.passes, 0));
  const auto wait = Days{watch.first_pass + std::chrono::hours{settings.release_hours} - project_time}.count();
  const auto days = std::max({left * elapsed / static_cast<double>(watch.passes), wait, 0.0});
  progress.days_left = std::round(days * 10) / 10;
  progress.summary += days < 1 ? ", under a day" : ", about " + count_of(std::llround(days), "day");
  return progress;
}

void follow_claimed_fix(Watch& watch, const Run& run) {
  const auto& commit = run.head.empty() ? run.commit : run.head;
  if (watch.proof.commit != commit) watch.proof = {.commit = commit};
  if (run.change.pr) watch.proof.pr = run.change.pr;
}

std::optional<Decision> consider_proof(const Watch& watch, const Run& run, bool claims_fix, const Settings& settings) {
  const auto& proof = watch.proof;
  const bool arrives =
      claims_fix || run.commit == proof.commit || run.head == proof.commit || (proof.pr && run.merged_pr == proof.pr);
  const auto needed = passes_needed(watch, settings);
  if (!run.change.trunk || !arrives || proof.passes < needed) return std::nullopt;
  return Decision{.action = Action::enable,
                  .platform = watch.platform,
                  .reason = fmt::format("Its fix passed {} times in a row on {} at {}, and has reached trunk",
                                        proof.passes, watch.platform, proof.commit),
                  .evidence = {{"passes", proof.passes}, {"passes_needed", needed}, {"proved_at", proof.commit}}};
}

std::optional<Decision> consider_releasing(const Watch& watch, const Settings& settings) {
  const auto lasted = watch.last_pass - watch.first_pass;
  if (watch.passes < settings.release_min_passes || lasted < std::chrono::hours{settings.release_hours}) return {};
  const auto needed = passes_needed(watch, settings);
  if (watch.passes < needed) return std::nullopt;
  return Decision{
      .action = Action::enable,
      .platform = watch.platform,
      .reason = fmt::format("Passed {} times in a row on {} in the past {}; it had failed {} of {}", watch.passes,
                            watch.platform, describe_span(lasted), watch.failed_trials, count_of(watch.span, "run")),
      .evidence = {{"passes", watch.passes},
                   {"passes_needed", needed},
                   {"rate", low_rate(watch, settings)},
                   {"last_failure", format_time(watch.last_failure)}}};
}

}  // namespace deflake::detectors
