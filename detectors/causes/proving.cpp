#include "detectors/causes/proving.hpp"

#include <cmath>

#include "detectors/statistics.hpp"

namespace deflake::detectors {
namespace {

constexpr double chance_of_a_false_proof = 0.001;
constexpr std::int64_t least_passes_to_prove = 5;

const Counts& counts_of_proof(const Diagnosis& diagnosis) {
  return diagnosis.cause == FlakeCause::seed ? diagnosis.control : diagnosis.reproduced;
}

}  // namespace

bool can_prove(const Diagnosis& diagnosis) {
  return diagnosis.cause && diagnosis.is_its_flake && !diagnosis.leaves_files && diagnosis.reproduced.failed > 1;
}

bool fails_when_alone(const Diagnosis& diagnosis) {
  return diagnosis.reproducer.is_alone() && diagnosis.cause != FlakeCause::clock && diagnosis.cause != FlakeCause::load;
}

Conditions conditions_of_proof(const Diagnosis& diagnosis, std::int64_t trial) {
  auto conditions = diagnosis.reproducer;
  if (diagnosis.cause == FlakeCause::seed && trial > 0)
    std::erase_if(conditions.seeds, [](const auto& seed) { return seed.first != SeedKind::order; });
  return conditions;
}

std::int64_t passes_to_prove(const Diagnosis& diagnosis, const Settings& settings) {
  const auto& seen = counts_of_proof(diagnosis);
  const auto rate = std::clamp(rate_quantile(seen.failed, seen.total(), 0.1), settings.release_min_rate, 0.999);
  const auto passes = std::ceil(std::log(chance_of_a_false_proof) / std::log1p(-rate));
  return std::max(std::llround(std::min(passes, static_cast<double>(settings.release_max_passes))),
                  static_cast<long long>(least_passes_to_prove));
}

FixTrial add_to_trial(const std::optional<FixTrial>& earlier, FixTrial added) {
  if (!earlier) return added;
  added.counts.failed += earlier->counts.failed;
  if (earlier->diagnosis == added.diagnosis) added.counts.passed += earlier->counts.passed;
  if (!added.pr) added.pr = earlier->pr;
  return added;
}

bool brings_trial(const Run& run, const FixTrial& trial, bool claims_fix) {
  if (!run.change.trunk) return false;
  if (run.commit == trial.commit || run.head == trial.commit) return true;
  return trial.pr && run.merged_pr ? run.merged_pr == trial.pr : claims_fix;
}

Decision decision_to_release(const FixTrial& proof) {
  return {.action = Action::enable,
          .platform = proof.platform,
          .reason = fmt::format("Its fix passed {} on {} at {}, {}, and has reached trunk",
                                count_of(proof.counts.passed, "time"), proof.platform, shorten(proof.commit, 60),
                                proof.diagnosis ? "under the conditions that made it fail" : "in the whole command"),
          .evidence = {
              {"passes", proof.counts.passed}, {"passes_needed", proof.passes_needed}, {"proved_at", proof.commit}}};
}

}  // namespace deflake::detectors
