#include "detectors/door/repeats.hpp"

#include <cmath>

#include "detectors/statistics.hpp"

namespace deflake::detectors {
namespace {

constexpr double chance_to_miss = 0.05;
constexpr double chance_to_blame = 0.01;
// An edited test is sound at a rate so many times lower than the one looked for: low enough that two failures count,
// and high enough that one does not.
constexpr double rarer_by = 25;
// An untouched test is repeated only because it has failed, which is most often an old, rare flake's doing. So the
// change is blamed only for a rate that few of those have.
constexpr double rate_of_old_flake = 0.02;
constexpr double rate_of_disturbed_test = 0.2;

constexpr std::int64_t failures_for_a_rate = 3;
constexpr std::int64_t attempts_for_a_rate = 20;

std::int64_t attempts_until(double chance, double rate) {
  return std::llround(std::ceil(std::log(chance) / std::log1p(-rate)));
}

}  // namespace

Attempts attempts_here(const VettedTest& vetted) { return (vetted.flaked_in_job ? "FP" : "") + vetted.repeats; }

Vetted weigh_repeats(const VettedTest& vetted, const Settings& settings) {
  const bool is_untouched = vetted.why == Suspicion::flaked;
  const auto attempts = is_untouched ? vetted.repeats : attempts_here(vetted);
  if (vetted.why == Suspicion::is_new && failures_in(attempts) > 0) return Vetted::flaky;
  const auto high = is_untouched ? rate_of_disturbed_test : settings.door_rate;
  const auto low = vetted.why == Suspicion::is_new ? 0 : is_untouched ? rate_of_old_flake : high / rarer_by;
  double evidence = 0;
  bool is_retry = false;
  for (const char attempt : attempts) {
    // What made one attempt fail often lasts into the next.
    if (std::exchange(is_retry, is_failure(attempt))) continue;
    evidence += is_failure(attempt) ? std::log(high / low) : std::log1p(-high) - std::log1p(-low);
    if (evidence >= -std::log(chance_to_blame)) return Vetted::flaky;
  }
  return evidence <= std::log(chance_to_miss) ? Vetted::sound : Vetted::open;
}

bool needs_repeats(const VettedTest& vetted, std::int64_t passes_to_clear, const Settings& settings) {
  const auto attempts = attempts_here(vetted);
  const auto failures = failures_in(attempts);
  if (failures == 0 && std::ssize(attempts) < passes_to_clear) return true;
  const auto weighed = passes_to_clear > 0 && failures > 0 ? Vetted::flaky : weigh_repeats(vetted, settings);
  if (weighed != Vetted::flaky) return weighed == Vetted::open;
  return failures < failures_for_a_rate && std::ssize(attempts) < attempts_for_a_rate;
}

std::int64_t passes_to_clear(std::int64_t failures, std::int64_t attempts, const Settings& settings) {
  // Repeats stop at a failure, so the rate that was seen tends to be too high.
  const auto rate = std::clamp(rate_quantile(failures, attempts, 0.25), settings.door_rate, 0.5);
  return attempts_until(chance_to_blame, rate);
}

std::int64_t attempts_to_show(double rate) { return attempts_until(chance_to_miss, rate); }

double rate_shown_by(std::int64_t attempts) {
  return attempts == 0 ? 1 : 1 - std::pow(chance_to_miss, 1 / static_cast<double>(attempts));
}

double budget_for(double job_seconds, const Settings& settings) {
  const auto wanted = std::max(job_seconds * settings.door_share, static_cast<double>(settings.door_min_seconds));
  return std::min(wanted, static_cast<double>(settings.door_max_seconds));
}

}  // namespace deflake::detectors
