#include "detectors/quarantine/release.hpp"

#include <cmath>

#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/statistics.hpp"

namespace deflake::detectors {
namespace {

using Days = std::chrono::duration<double, std::ratio<86'400>>;

constexpr double runs_at_plain_odds = 100;

// The first failure only opened the span. Without the prior runs, two quick failures would make a rate of a half.
double low_rate(const TrackRecord& record, const Settings& settings) {
  const auto events = std::max<std::int64_t>(record.failed_first_tries - 1, 0);
  return std::max(rate_quantile(events, record.span + settings.release_prior_runs, settings.release_quantile),
                  settings.release_min_rate);
}

std::int64_t passes_at_odds(double rate, double odds, const Settings& settings) {
  const auto passes = std::log(odds * rate) / -std::log1p(-std::min(rate, 0.999));
  const auto most = static_cast<double>(std::max(settings.release_min_passes, settings.release_max_passes));
  return std::llround(std::clamp(std::ceil(passes), static_cast<double>(settings.release_min_passes), most));
}

}  // namespace

double flake_rate(const TrackRecord* record, const Settings& settings) {
  if (record == nullptr) return settings.release_min_rate;
  return static_cast<double>(record->failed_first_tries + 1) /
         static_cast<double>(record->span + settings.release_prior_runs + 1);
}

std::int64_t passes_needed(double rate, const Settings& settings) {
  return passes_at_odds(rate, settings.release_odds, settings);
}

std::int64_t passes_needed(const TrackRecord& record, const Settings& settings) {
  const auto longer = 1 + settings.release_reopen_share * static_cast<double>(record.reopenings);
  // Each failure begins another streak that luck may complete, so the odds grow with the runs that it has had.
  const auto odds = settings.release_odds * std::max(1.0, static_cast<double>(record.span) / runs_at_plain_odds);
  return std::llround(
      std::ceil(static_cast<double>(passes_at_odds(low_rate(record, settings), odds, settings)) * longer));
}

Progress progress_of(const TrackRecord& record, TimePoint project_time, const Settings& settings) {
  Progress progress{record.platform, record.passes, passes_needed(record, settings)};
  progress.isolated_passes_count = isolated_passes_count(record, project_time, settings);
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

std::optional<Decision> consider_proof(const TrackRecord& record, const Run& run, bool claims_fix,
                                       const Settings& settings) {
  const auto& proof = record.proof;
  const bool arrives =
      claims_fix || run.commit == proof.commit || run.head == proof.commit || (proof.pr && run.merged_pr == proof.pr);
  if (!run.change.trunk || proof.commit.empty() || !arrives) return std::nullopt;
  const auto needed = passes_needed(record, settings);
  if (proof.passes < needed) return std::nullopt;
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
                  .reason = fmt::format("Passed {} times in a row on {} over {}; it had failed {} of {}", record.passes,
                                        record.platform, describe_span(lasted), record.failed_first_tries,
                                        count_of(record.span, "run")),
                  .evidence = {{"passes", record.passes},
                               {"passes_needed", needed},
                               {"rate", low_rate(record, settings)},
                               {"last_failure", format_time(record.last_failure)}}};
}

std::optional<Decision> count_toward_release(TrackRecord& record, const Run& run, const TrackedRun& tracked,
                                             bool claims_fix, const Settings& settings) {
  count_run(record, run, tracked, claims_fix, settings);
  const bool failed =
      std::ranges::any_of(tracked.variants, [](const auto& variant) { return failures_in(variant.attempts) > 0; });
  auto proved = failed ? std::nullopt : consider_proof(record, run, claims_fix, settings);
  if (!proved) return consider_releasing(record, settings);
  record.proof = {};
  return proved;
}

void release_imported(Quarantine& quarantine, TrackRecord& record, std::span<const TrackRecord> records,
                      const ReleaseMark& mark) {
  const auto& listing = quarantine.listing;
  record.passes = 0;  // Should it be listed again, it starts anew.
  release(quarantine, record.platform, mark, "");
  const auto waits = [&](const TrackRecord& other) { return listing.covers(other.platform); };
  if (listing.is_open() && listing.platforms().empty() && std::ranges::none_of(records, waits))
    release(quarantine, "", mark, "");
}

}  // namespace deflake::detectors
