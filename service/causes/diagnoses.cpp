#include "service/causes/diagnoses.hpp"

#include "detectors/causes/diagnosing.hpp"
#include "detectors/causes/proving.hpp"
#include "model/runs/redaction.hpp"
#include "service/insights/history.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/causes/diagnoses.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"

namespace deflake::service {
namespace {

constexpr std::size_t longest_stored_text = 2000;

bool is_known_flake(Transaction& db, TestId test, const std::string& message) {
  detectors::Clues known;
  for (const auto& flake : storage::recent_flakes(db, test, "", TimePoint{}))
    known.signatures.insert(flake.failure.signatures.begin(), flake.failure.signatures.end());
  return known.is_its_flake(message);
}

// An experiment knows better than a nightly job's repeats, in which other listed tests run too.
void learn_whether_it_fails_alone(Transaction& db, TestId test, const Diagnosis& diagnosis) {
  auto record = storage::find_track_record(db, diagnosis.platform, test);
  if (!record || !detectors::can_prove(diagnosis)) return;
  record->fails_alone = detectors::fails_when_alone(diagnosis);
  storage::save_track_record(db, *record);
}

}  // namespace

Result<Diagnosis> add_diagnosis(const Service& service, const Call& call, TestId test, Diagnosis diagnosis) {
  return write_project<Diagnosis>(service, call, Missing::refuse, [&](Transaction& db) -> Result<Diagnosis> {
    const auto named = existing_test(db, test);
    if (!named) return fail(named.error());
    const Redactor redactor{db.project.settings.secret_patterns};
    for (auto* text : {&diagnosis.message, &diagnosis.summary, &diagnosis.reproduce}) redactor.redact(*text);
    diagnosis.platform = db.project.settings.platform_for(diagnosis.platform);
    diagnosis.is_its_flake = diagnosis.reproduced.failed == 0 || is_known_flake(db, test, diagnosis.message);
    for (auto* text : {&diagnosis.message, &diagnosis.summary}) *text = shorten(*text, longest_stored_text);

    Decision decision{
        .action = Action::diagnose, .platform = diagnosis.platform, .reason = diagnosis.summary, .test = *named};
    if (diagnosis.cause) decision.evidence["cause"] = std::string{name_of(*diagnosis.cause)};
    if (const auto entry = storage::quarantine_of_test(db, test); entry && entry->listing.is_open())
      decision.quarantine = entry->listing.id;
    log_decision(db, decision, {call.actor, call.now});
    diagnosis.id = decision.id;
    diagnosis.time = call.now;
    // A search that came to nothing does not displace a reproducer that still may work.
    const auto earlier = storage::diagnoses_of(db, test);
    const bool is_worse = !diagnosis.finished && !detectors::can_prove(diagnosis) &&
                          std::ranges::any_of(earlier, [&](const Diagnosis& one) {
                            return one.platform == diagnosis.platform && detectors::can_prove(one);
                          });
    if (!is_worse) storage::save_diagnosis(db, test, diagnosis);
    learn_whether_it_fails_alone(db, test, diagnosis);
    return diagnosis;
  });
}

}  // namespace deflake::service
