#include "detectors/quarantine/release.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "detectors/statistics.hpp"
#include "util/text.hpp"

namespace deflake::detectors {
namespace {

using Days = std::chrono::duration<double, std::ratio<86'400>>;

void restart(TrackRecord& record, RunId run, TimePoint time) {
  record.last_failed_run = std::max(record.last_failed_run, run);
  // A result that arrives late may be older than the whole streak.
  if (time >= record.first_pass) record.passes = 0;
  record.last_failure = std::max(record.last_failure, time);
}

void count_failure(TrackRecord& record) {
  ++record.failed_first_tries;
  record.span = record.first_tries;
}

void count_pass(TrackRecord& record, TimePoint time) {
  if (time < record.last_failure) return;
  record.first_pass = record.passes == 0 ? time : std::min(record.first_pass, time);
  record.last_pass = record.passes == 0 ? time : std::max(record.last_pass, time);
  ++record.passes;
}

// An order-dependent flake passes alone, so such passes count only where it failed alone or can get no others.
bool counts_alone(const TrackRecord& record, TimePoint time, const Settings& settings) {
  const bool skipped_elsewhere = record.last_skipped > record.last_in_suite &&
                                 time - record.last_in_suite >= std::chrono::hours{settings.release_hours};
  return record.fails_alone || skipped_elsewhere;
}

// The first failure only opened the span. Without the prior runs, two quick failures would make a rate of a half.
double low_rate(const TrackRecord& record, const Settings& settings) {
  const auto events = std::max<std::int64_t>(record.failed_first_tries - 1, 0);
  return std::max(rate_quantile(events, record.span + settings.release_prior_runs, settings.release_quantile),
                  settings.release_min_rate);
}

}  // namespace

void observe(TrackRecord& record, const Observation& seen, const Settings& settings) {
  if (seen.known && contains(seen.attempts, "f")) record.fails_alone = true;
  if (seen.attempts.starts_with('P')) record.last_in_suite = std::max(record.last_in_suite, seen.time);
  const bool alone_counts = counts_alone(record, seen.time, settings);
  bool is_retry = false;
  for (const char attempt : seen.attempts) {
    const bool counts = !std::exchange(is_retry, is_failure(attempt)) && (attempt < 'a' || alone_counts);
    if (!is_failure(attempt)) {
      if (counts && seen.is_claimed_fix) ++record.proof.passes;
      if (counts && !seen.is_claimed_fix) ++record.first_tries, count_pass(record, seen.time);
      continue;
    }
    if (seen.is_claimed_fix) record.proof.passes = 0;
    if (seen.known) {
      restart(record, seen.run, seen.time);
      if (counts && !seen.broken) ++record.first_tries, count_failure(record);
    }
  }
}

void observe_late_flake(TrackRecord& record, const PastFailure& flake) {
  if (flake.failure.run <= record.last_failed_run) return;
  record.fails_alone |= contains(flake.failure.attempts, "f");
  restart(record, flake.failure.run, flake.time);
  ++record.first_tries;
  count_failure(record);
}

double flake_rate(const TrackRecord* record, const Settings& settings) {
  if (record == nullptr) return settings.release_min_rate;
  return static_cast<double>(record->failed_first_tries + 1) /
         static_cast<double>(record->span + settings.release_prior_runs + 1);
}

std::int64_t passes_needed(double rate, const Settings& settings) {
  const auto passes = std::log(settings.release_odds * rate) / -std::log1p(-std::min(rate, 0.999));
  const auto most = static_cast<double>(std::max(settings.release_min_passes, settings.release_max_passes));
  return std::llround(std::clamp(std::ceil(passes), static_cast<double>(settings.release_min_passes), most));
}

std::int64_t passes_needed(const TrackRecord& record, const Settings& settings) {
  const auto longer = 1 + settings.release_reopen_share * static_cast<double>(record.reopenings);
  return std::llround(std::ceil(static_cast<double>(passes_needed(low_rate(record, settings), settings)) * longer));
}

Progress progress_of(const TrackRecord& record, TimePoint project_time, const Settings& settings) {
  Progress progress{record.platform, record.passes, passes_needed(record, settings)};
  progress.isolated_passes_count = counts_alone(record, project_time, settings);
  progress.summary = fmt::format("{} of {} passes", progress.passes, progress.passes_needed);
  const auto elapsed = Days{project_time - record.last_failure}.count();
  if (record.passes == 0 || elapsed <= 0) return progress;
  const auto left = static_cast<double>(std::max<std::int64_t>(progress.passes_needed - record.passes, 0));
  const auto wait = Days{record.first_pass + std::chrono::hours{settings.release_hours} - project_time}.count();
  const auto days = std::max({left * elapsed / static_cast<double>(record.passes), wait, 0.0});
  progress.days_left = std::round(days * 10) / 10;
  progress.summary += days < 1 ? ", under a day" : ", about " + count_of(std::llround(days), "day");
  return progress;
}

void follow_claimed_fix(TrackRecord& record, const Run& run) {
  const auto& commit = run.head.empty() ? run.commit : run.head;
  if (record.proof.commit != commit) record.proof = {.commit = commit};
  if (run.change.pr) record.proof.pr = run.change.pr;
}

std::optional<Decision> consider_proof(const TrackRecord& record, const Run& run, bool claims_fix,
                                       const Settings& settings) {
  const auto& proof = record.proof;
  const bool arrives =
      claims_fix || run.commit == proof.commit || run.head == proof.commit || (proof.pr && run.merged_pr == proof.pr);
  const auto needed = passes_needed(record, settings);
  if (!run.change.trunk || !arrives || proof.passes < needed) return std::nullopt;
  return Decision{.action = Action::enable,
                  .platform = record.platform,
                  .reason = fmt::format("Its fix passed {} times in a row on {} at {}, and has reached trunk",
                                        proof.passes, record.platform, proof.commit),
                  .evidence = {{"passes", proof.passes}, {"passes_needed", needed}, {"proved_at", proof.commit}}};
}

std::optional<Decision> consider_releasing(const TrackRecord& record, const Settings& settings) {
  const auto lasted = record.last_pass - record.first_pass;
  if (record.passes < settings.release_min_passes || lasted < std::chrono::hours{settings.release_hours}) return {};
  const auto needed = passes_needed(record, settings);
  if (record.passes < needed) return std::nullopt;
  return Decision{.action = Action::enable,
                  .platform = record.platform,
                  .reason = fmt::format("Passed {} times in a row on {} in the past {}; it had failed {} of {}",
                                        record.passes, record.platform, describe_span(lasted),
                                        record.failed_first_tries, count_of(record.span, "run")),
                  .evidence = {{"passes", record.passes},
                               {"passes_needed", needed},
                               {"rate", low_rate(record, settings)},
                               {"last_failure", format_time(record.last_failure)}}};
}

}  // namespace deflake::detectors
