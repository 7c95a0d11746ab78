#include "detectors/quarantine/holding.hpp"

#include <utility>

#include <fmt/core.h>

#include "detectors/quarantine/life_cycle.hpp"
#include "util/names.hpp"
#include "util/text.hpp"

namespace deflake::detectors {

std::optional<Decision> hold_if_needed(Quarantine& quarantine, const Decision& decision,
                                       std::int64_t recent_quarantines, TimePoint time, const Settings& settings) {
  const bool is_burst = recent_quarantines >= settings.hold_quarantines || !quarantine.held.empty();
  if (!settings.advisory && (quarantine.listing.is_open() || !is_burst)) return std::nullopt;
  const auto why = settings.advisory ? HoldCause::advisory : HoldCause::burst;
  quarantine.held[decision.platform] = {why, decision.reason, decision.evidence, time};
  auto held = decision;
  held.action = Action::held;
  held.evidence["why"] = std::string{name_of(why)};
  held.reason += settings.advisory ? ". The project is in advisory mode, so this is only a proposal"
                                   : fmt::format(". It waits for a person, as it came after {} within {}",
                                                 count_of(settings.hold_quarantines, "new quarantine"),
                                                 count_of(settings.hold_minutes, "minute"));
  return held;
}

std::vector<Decision> approve(Quarantine& quarantine, TimePoint time) {
  std::vector<Decision> decisions;
  for (auto& [platform, hold] : std::exchange(quarantine.held, {})) {
    if (quarantine.listing.automatic.contains(platform)) continue;
    decisions.push_back({listing_action(quarantine, platform), platform, hold.reason, hold.evidence});
    list_automatically(quarantine, decisions.back(), time);
  }
  return decisions;
}

std::vector<Decision> reject(Quarantine& quarantine, const ReleaseMark& mark, const std::string& reason) {
  std::vector<Decision> decisions;
  for (const auto& [platform, hold] : std::exchange(quarantine.held, {})) {
    quarantine.rejections[platform] = mark;
    decisions.push_back({Action::reject, platform, reason.empty() ? "Rejected by hand" : reason});
  }
  return decisions;
}

Decision describe_ignoring(const Run& run, std::optional<bool> was_listed) {
  const auto job = run.job.empty() ? "A job" : "The job " + quote(run.job);
  const auto version = run.list_version.value_or(0);
  const auto why = !was_listed ? "It sent no list_version, so its list may be stale or not obeyed"
                   : *was_listed
                       ? fmt::format("Its list, version {}, has the test, so the list was not obeyed", version)
                       : fmt::format("Its list, version {}, was stale", version);
  Decision decision{Action::ignored,
                    run.platform,
                    fmt::format("{} that skips listed tests ran this one on {}. {}", job, run.platform, why),
                    {{"list", !was_listed   ? "unknown"
                              : *was_listed ? "not_obeyed"
                                            : "stale"}}};
  if (run.list_version) decision.evidence["list_version"] = version;
  if (!run.job.empty()) decision.evidence["job"] = run.job;
  return decision;
}

}  // namespace deflake::detectors
