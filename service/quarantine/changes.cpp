#include "service/quarantine/changes.hpp"

#include "detectors/pytorch/imported.hpp"
#include "detectors/quarantine/disable.hpp"
#include "detectors/quarantine/holding.hpp"
#include "detectors/quarantine/ignoring.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "storage/causes/diagnoses.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

void lengthen_next_streak(Transaction& db, TestId test, const std::string& platform) {
  auto record = storage::find_track_record(db, platform, test);
  if (!record) return;
  ++record->reopenings;
  storage::save_track_record(db, *record);
}

}  // namespace

Author by_rules(const Transaction& db, const Run& run) { return {rules, db.project.time, run.id}; }

void log_decision(Transaction& db, Decision& decision, const Author& author) {
  decision.time = author.time;
  decision.by = author.actor;
  decision.run = author.run;
  storage::append_decision(db, decision);
}

std::vector<Decision> save_and_log(Transaction& db, Quarantine& quarantine, std::vector<Decision> decisions,
                                   const Author& author) {
  storage::save_quarantine(db, quarantine);
  for (auto& decision : decisions) {
    decision.quarantine = quarantine.listing.id;
    decision.test = quarantine.listing.test;
    log_decision(db, decision, author);
    if (decision.action != Action::reopen) continue;
    lengthen_next_streak(db, decision.test.id, decision.platform);
    storage::delete_trials(db, decision.test.id, decision.platform);  // What they proved has not held.
  }
  return decisions;
}

void list_flaky_tests(Transaction& db, const std::string& platform, const std::set<TestId>& tests,
                      const Author& author) {
  if (tests.empty()) return;
  const auto& project = db.project;
  const auto& settings = project.settings;
  const auto patterns = storage::current_patterns(db);
  for (const auto flaky : tests) {
    const auto id = storage::successor_of(db, flaky).value_or(flaky);
    auto quarantine = storage::quarantine_of_test(db, id).value_or(Quarantine{});
    const auto flakes = storage::recent_flakes(db, id, platform, detectors::window_start(project.time, settings));
    auto decision = detectors::consider_disabling({quarantine, platform, flakes, project.time}, settings);
    if (!decision) {
      const bool learned = quarantine.listing.covers(platform) && detectors::learn_signatures(quarantine, flakes);
      if (learned) storage::save_quarantine(db, quarantine);
      continue;
    }
    quarantine.listing.test = storage::find_test(db, id).value();
    if (settings.protects(quarantine.listing.test) ||
        !detectors::needs_own_entry(quarantine.listing, patterns->of(quarantine.listing.test), platform))
      continue;
    const auto recent =
        storage::count_automatic_quarantines(db, project.time - std::chrono::minutes{settings.hold_minutes});
    if (auto held = detectors::hold_if_needed(quarantine, *decision, recent, project.time, settings)) {
      decision = std::move(held);
    } else {
      detectors::list_automatically(quarantine, *decision, project.time);
      detectors::learn_signatures(quarantine, flakes);
    }
    save_and_log(db, quarantine, {*decision}, author);
  }
}

void report_ignored_listings(Transaction& db, const Run& run, const Report& report, std::span<const TestId> ids) {
  if (run.list_mode != ListMode::skip) return;
  for (const auto id : detectors::entries_ignored(*storage::current_listings(db), run, report.executions, ids)) {
    auto quarantine = storage::find_quarantine(db, id).value();
    if (!quarantine.ignored_on.insert(run.platform).second) continue;
    std::optional<bool> was_listed;
    if (run.list_version) {
      const auto then = storage::listing_at(db, id, *run.list_version);
      was_listed = then && then->covers(run.platform);
    }
    save_and_log(db, quarantine, {detectors::describe_ignoring(run, was_listed)}, by_rules(db, run));
  }
}

ReleaseMark release_mark(const Project& project) { return {project.last_commit, project.time}; }

}  // namespace deflake::service
