#include "detectors/quarantine/upkeep.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "util/digest.hpp"

namespace deflake::detectors {
namespace {

// Of the settings that shape the list; 0 where there are none.
std::int64_t list_settings_hash(const Settings& settings) {
  std::string text;
  const auto add = [&](const TestPattern& p) { text += fmt::format("{}\n{}\n{}\n", p.suite, p.name, p.file); };
  for (const auto& pattern : settings.never_disable) add(pattern);
  for (const auto& entry : settings.always_disable) {
    add(entry.tests);
    text += fmt::format("{}\n{}\n", join(entry.platforms, ","), entry.reason);
  }
  return text.empty() ? 0 : static_cast<std::int64_t>(digest_of(text).low | 1U);
}

std::vector<Decision> close_entry(Quarantine& quarantine, const ReleaseMark& mark, std::string reason) {
  quarantine.held.clear();
  quarantine.from_settings = false;
  if (!quarantine.listing.is_open()) return {};
  return {release(quarantine, "", mark, std::move(reason))};
}

}  // namespace

bool has_newer_settings(const Project& project, TimePoint now) {
  const bool from_a_wrong_clock = project.list_settings_since > now + std::chrono::hours{1};
  return list_settings_hash(project.settings) != project.list_settings &&
         (project.settings_since >= project.list_settings_since || from_a_wrong_clock);
}

void note_settings_followed(Project& project) {
  project.list_settings = list_settings_hash(project.settings);
  project.list_settings_since = project.settings_since;
}

std::optional<std::vector<Decision>> close_by_settings(Quarantine& quarantine, const ReleaseMark& mark,
                                                       const Settings& settings) {
  const auto& listing = quarantine.listing;
  if (listing.match == Match::exact && settings.protects(listing.test))
    return close_entry(quarantine, mark, "The project's settings say never to disable it");
  const auto is_this = [&](const AlwaysDisabled& entry) {
    return entry.tests == listing.pattern() && settings.platforms_for(entry.platforms) == listing.platforms();
  };
  if (!quarantine.from_settings || std::ranges::any_of(settings.always_disable, is_this)) return std::nullopt;
  return close_entry(quarantine, mark, "The project's settings no longer disable it");
}

std::vector<Decision> close_as_absent(Quarantine& quarantine, const ReleaseMark& mark, const Settings& settings) {
  auto decisions = close_entry(
      quarantine, mark,
      fmt::format("It has not appeared in any run for {} with runs", count_of(settings.absent_days, "day")));
  for (auto& decision : decisions) decision.evidence["absent_days"] = settings.absent_days;
  return decisions;
}

std::vector<Decision> list_by_settings(Quarantine& quarantine, const AlwaysDisabled& entry, TimePoint now,
                                       const Settings& settings) {
  quarantine.from_settings = true;
  return list_by_hand(quarantine,
                      {.platforms = settings.platforms_for(entry.platforms),
                       .reason = entry.reason.empty() ? "Disabled by the project's settings" : entry.reason},
                      now);
}

TestSet skipped_by_hand(std::span<const Listing> listings, const std::string& platform) {
  TestSet tests;
  for (const auto& listing : listings) {
    if (listing.manual && listing.manual->covers(platform)) tests.push_back(listing.test.id);
  }
  std::ranges::sort(tests);
  return tests;
}

}  // namespace deflake::detectors
