#include "detectors/quarantine/holding.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "util/names.hpp"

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

}  // namespace deflake::detectors
