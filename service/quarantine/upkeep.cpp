#include "service/quarantine/upkeep.hpp"

#include <algorithm>

#include "detectors/quarantine/life_cycle.hpp"
#include "service/quarantine/changes.hpp"
#include "service/service.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "util/digest.hpp"
#include "util/text.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

constexpr int windows_to_keep_a_record = 4;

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

void close(Transaction& db, Quarantine& quarantine, std::string reason, Evidence evidence, const Author& author) {
  quarantine.held.clear();
  quarantine.from_settings = false;
  std::vector<Decision> decisions;
  if (quarantine.listing.is_open()) {
    decisions.push_back(detectors::release(quarantine, "", release_mark(db.project), std::move(reason)));
    decisions.back().evidence = std::move(evidence);
  }
  save_and_log(db, quarantine, std::move(decisions), author);
}

// Many runners leave a skipped test out of their reports. What a person disabled must not come back for that.
TestSet skipped_by_hand(Transaction& db, const Run& run) {
  TestSet tests;
  for (const auto listings = storage::current_listings(db); const auto& listing : *listings) {
    if (listing.manual && listing.manual->covers(run.platform)) tests.push_back(listing.test.id);
  }
  std::ranges::sort(tests);
  return tests;
}

void follow_settings(Transaction& db, const Author& author) {
  const auto& settings = db.project.settings;
  for (auto& quarantine : storage::active_quarantines(db)) {
    const auto& listing = quarantine.listing;
    const auto is_this = [&](const AlwaysDisabled& entry) {
      return entry.tests == listing.pattern() && settings.platforms_for(entry.platforms) == listing.platforms();
    };
    if (listing.match == Match::exact && settings.protects(listing.test)) {
      close(db, quarantine, "The project's settings say never to disable it", {}, author);
    } else if (quarantine.from_settings && std::ranges::none_of(settings.always_disable, is_this)) {
      close(db, quarantine, "The project's settings no longer disable it", {}, author);
    }
  }
  for (const auto& [tests, platforms, reason] : settings.always_disable) {
    const DisableRequest request{Match::pattern,
                                 {.suite = tests.suite, .name = tests.name, .file = tests.file},
                                 settings.platforms_for(platforms),
                                 reason.empty() ? "Disabled by the project's settings" : reason};
    auto quarantine = storage::quarantine_of_pattern(db, tests);
    quarantine.from_settings = true;
    auto decisions = detectors::list_by_hand(quarantine, request, author.time);
    save_and_log(db, quarantine, std::move(decisions), author);
  }
}

// While servers are replaced in turn their config files may differ. The list follows the one that started last.
bool has_newer_settings(const Project& project, TimePoint now) {
  const bool from_a_wrong_clock = project.list_settings_since > now + std::chrono::hours{1};
  return list_settings_hash(project.settings) != project.list_settings &&
         (project.settings_since >= project.list_settings_since || from_a_wrong_clock);
}

}  // namespace

bool list_needs_upkeep(Transaction& db, TimePoint now) {
  return has_newer_settings(db.project, now) || !storage::expired_quarantines(db, now).empty();
}

void keep_up_list(Transaction& db, TimePoint now) {
  for (const auto id : storage::expired_quarantines(db, now)) {
    auto quarantine = storage::find_quarantine(db, id).value();
    auto decisions = detectors::expire(quarantine, release_mark(db.project));
    save_and_log(db, quarantine, std::move(decisions), {rules, now});
  }
  if (!has_newer_settings(db.project, now)) return;
  db.project.list_settings = list_settings_hash(db.project.settings);
  db.project.list_settings_since = db.project.settings_since;
  follow_settings(db, {rules, now});
}

bool advance_time(Project& project, TimePoint time) {
  using std::chrono::days;
  const bool new_day = std::chrono::floor<days>(time) > std::chrono::floor<days>(project.time);
  project.time = std::max(project.time, time);
  if (new_day) ++project.days;
  return new_day;
}

void note_presence(Transaction& db, const Run& run, const TestSet& tests, bool new_day) {
  const auto& project = db.project;
  const auto absent_days = project.settings.absent_days;
  storage::mark_seen_today(db, tests);
  if (run.list_mode == ListMode::skip) storage::mark_seen_today(db, skipped_by_hand(db, run));
  if (!new_day) return;
  // Today has only begun, so it is not among the days that it was absent.
  for (auto& quarantine : storage::quarantines_unseen_since(db, project.days - absent_days)) {
    close(db, quarantine, fmt::format("It has not appeared in any run for {} with runs", count_of(absent_days, "day")),
          {{"absent_days", absent_days}}, by_rules(db, run));
  }
  storage::drop_idle_track_records(
      db, project.time - std::chrono::days{windows_to_keep_a_record * project.settings.window_days});
}

}  // namespace deflake::service
