#include "service/listing.hpp"

#include "detectors/disable.hpp"
#include "detectors/life_cycle.hpp"
#include "service/service.hpp"
#include "storage/decisions.hpp"
#include "storage/failures.hpp"
#include "storage/quarantines.hpp"
#include "storage/tests.hpp"

namespace deflake::service {

using storage::Transaction;

std::vector<Decision> enact(Transaction& db, Quarantine& quarantine, std::vector<Decision> decisions,
                            const Author& author) {
  storage::save_quarantine(db, quarantine);
  for (auto& decision : decisions) {
    decision.time = author.time;
    decision.quarantine = quarantine.listing.id;
    decision.test = quarantine.listing.test;
    decision.by = author.actor;
    decision.run = author.run;
    storage::append_decision(db, decision);
  }
  return decisions;
}

std::vector<Decision> list_flaky_tests(Transaction& db, const Run& run, const std::set<TestId>& tests) {
  const auto& project = db.project;
  std::vector<Decision> made;
  for (const auto test : tests) {
    auto quarantine = storage::quarantine_of_test(db, test).value_or(Quarantine{});
    const auto flakes =
        storage::recent_flakes(db, test, run.platform, detectors::window_start(project.time, project.settings));
    const auto decision =
        detectors::consider_disabling({quarantine, run.platform, flakes, project.time}, project.settings);
    if (decision) {
      quarantine.listing.test = storage::find_test(db, test).value();
      detectors::list_on_evidence(quarantine, *decision, project.time);
    }
    const bool learned = quarantine.listing.covers(run.platform) && detectors::learn_signatures(quarantine, flakes);
    if (decision) {
      made.push_back(enact(db, quarantine, {*decision}, {rules, project.time, run.id}).front());
    } else if (learned) {
      storage::save_quarantine(db, quarantine);
    }
  }
  return made;
}

void expire_listings(Transaction& db, TimePoint now) {
  for (const auto id : storage::expired_quarantines(db, now)) {
    auto quarantine = storage::find_quarantine(db, id).value();
    auto decisions = detectors::expire(quarantine, release_mark(db.project));
    enact(db, quarantine, std::move(decisions), {rules, now});
  }
}

ReleaseMark release_mark(const Project& project) { return {project.last_commit, project.time}; }

}  // namespace deflake::service
