#include "service/causes/trials.hpp"

#include "detectors/causes/proving.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/release.hpp"
#include "detectors/trunk/on_trunk.hpp"
#include "service/insights/history.hpp"
#include "service/quarantine/changes.hpp"
#include "service/quarantine/disable_list.hpp"
#include "storage/causes/diagnoses.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"

namespace deflake::service {
namespace {

using Counting = std::function<bool(const FixTrial&, const Listing&)>;

// Its own and the patterns', as far as they cover the platform.
std::vector<Listing> entries_of(Transaction& db, const Test& test, const std::string& platform) {
  auto entries = storage::current_patterns(db)->of(test);
  if (const auto own = storage::quarantine_of_test(db, test.id)) entries.insert(entries.begin(), own->listing);
  std::erase_if(entries, [&](const Listing& listing) { return !listing.covers(platform); });
  return entries;
}

std::optional<TrackRecord> record_of(Transaction& db, const Listing& listing, const std::string& platform) {
  return storage::find_track_record(
      db, platform, listing.origin == Origin::imported ? Tracked{listing.id} : Tracked{listing.test.id});
}

Result<std::int64_t> passes_to_prove(Transaction& db, const FixTrial& trial, const Listing& listing) {
  const auto& settings = db.project.settings;
  if (!trial.diagnosis) {
    const auto record = listing.automatic.contains(trial.platform) || listing.origin == Origin::imported
                            ? record_of(db, listing, trial.platform)
                            : std::nullopt;
    return record ? detectors::passes_needed(*record, settings) : settings.release_min_passes;
  }
  for (const auto& diagnosis : storage::diagnoses_of(db, trial.test)) {
    if (diagnosis.id == trial.diagnosis && diagnosis.platform == trial.platform && detectors::can_prove(diagnosis))
      return detectors::passes_to_prove(diagnosis, settings);
  }
  return fail(Errc::conflict, "Diagnosis {} is not this test's newest on {}, or does not reproduce its flake",
              trial.diagnosis, quote(trial.platform));
}

// A proof for each of the entry's tests, or none at all.
std::vector<FixTrial> proofs_of_entry(Transaction& db, const Listing& listing, const std::string& platform,
                                      const Counting& counts) {
  const auto all = storage::proofs_on(db, platform);
  auto tests = tests_of_entries(db, {&listing, 1});
  std::vector<FixTrial> proofs;
  for (const auto& test : tests[listing.id]) {
    const auto found =
        std::ranges::find_if(all, [&](const FixTrial& one) { return one.test == test.id && counts(one, listing); });
    if (found == all.end()) return {};
    proofs.push_back(*found);
  }
  return proofs;
}

bool release_with(Transaction& db, const Listing& listing, const Decision& decision, const Author& author,
                  bool by_hand_too) {
  auto quarantine = storage::find_quarantine(db, listing.id).value();
  const auto& platform = decision.platform;
  if (!detectors::check_can_enable(quarantine, platform)) return false;
  const auto mark = release_mark(db.project);
  if (auto record = listing.origin == Origin::imported ? record_of(db, listing, platform) : std::nullopt) {
    detectors::release_imported(quarantine, *record, storage::track_records_of(db, listing.id), mark);
    storage::save_track_record(db, *record);
  } else if (by_hand_too) {
    detectors::release(quarantine, platform, mark, "");
  } else if (!detectors::release_automatically(quarantine, platform, mark)) {
    return false;
  }
  save_and_log(db, quarantine, {decision}, author);
  return true;
}

// Returns whether it did.
bool release_if_proved(Transaction& db, const Listing& listing, const std::string& platform, const Counting& counts,
                       const Author& author, bool by_hand_too = false) {
  const auto proofs = proofs_of_entry(db, listing, platform, counts);
  if (proofs.empty() || !release_with(db, listing, detectors::decision_to_release(proofs.front()), author, by_hand_too))
    return false;
  for (const auto& proof : proofs) storage::delete_trials(db, proof.test, platform);
  return true;
}

bool fails_in(const detectors::Results& results, TestId test) {
  return std::ranges::any_of(results.failures_of(test),
                             [](const Failure& one) { return one.reliable && !one.is_machines_fault(); });
}

void question_proof(Transaction& db, const Run& run, const detectors::Results& results, const FixTrial& proof) {
  if (run.edited_push() == proof.commit && fails_in(results, proof.test)) {
    auto stored = storage::find_trial(db, proof.test, proof.platform, proof.commit).value();
    ++stored.trial.counts.failed;
    storage::save_trial(db, stored, run.received);
  } else if (proof.pr && proof.pr == run.change.pr && !proof.commit.starts_with(run.push())) {
    storage::delete_trial(db, proof);
  }
}

// Where a change's ordinary runs have passed often enough.
bool release_by_runs(Transaction& db, const Listing& listing, const std::string& platform, const Author& author) {
  auto record = record_of(db, listing, platform);
  const auto decision = record
                            ? detectors::consider_proof(*record, {.change = {.trunk = true}}, true, db.project.settings)
                            : std::nullopt;
  if (!decision) return false;
  record->proof = {};
  storage::save_track_record(db, *record);
  return release_with(db, listing, *decision, author, false);
}

}  // namespace

Result<FixTrial> add_trial(const Service& service, const Call& call, TestId test, TrialRequest request) {
  return write_project<FixTrial>(service, call, Missing::refuse, [&](Transaction& db) -> Result<FixTrial> {
    auto& added = request.trial;
    added.test = test;
    added.platform = db.project.settings.platform_for(added.platform);
    const auto named = existing_test(db, test);
    if (!named) return fail(named.error());
    const auto entries = entries_of(db, *named, added.platform);
    if (entries.empty())
      return fail(Errc::conflict, "{} is not disabled on {}", quote(named->name), quote(added.platform));
    const auto needed = passes_to_prove(db, added, entries.front());
    if (!needed) return fail(needed.error());
    added.passes_needed = *needed;

    const auto earlier = storage::find_trial(db, test, added.platform, added.commit);
    if (earlier && earlier->keys.contains(request.key)) return earlier->trial;
    auto stored = earlier.value_or(storage::StoredTrial{});
    stored.trial = detectors::add_to_trial(earlier ? std::optional{earlier->trial} : std::nullopt, added);
    if (!request.key.empty()) stored.keys.insert(request.key);
    storage::save_trial(db, stored, call.now);
    const Change change{.branch = request.branch, .pr = added.pr};
    if (!change.branch.empty() && detectors::is_on_trunk(change, true, db.project.settings)) {
      const auto is_here = [&](const FixTrial& proof, const Listing& /*listing*/) {
        return proof.commit == added.commit;
      };
      for (const auto& listing : entries) release_if_proved(db, listing, added.platform, is_here, {rules, call.now});
    }
    return stored.trial;
  });
}

void follow_proofs(Transaction& db, const Run& run, const detectors::Results& results) {
  const auto arrives = [&](const FixTrial& proof, const Listing& listing) {
    return detectors::brings_trial(run, proof, listing.is_fixed_by(run.fixes)) && !fails_in(results, proof.test);
  };
  for (const auto& proof : storage::proofs_on(db, run.platform)) {
    if (!run.change.trunk) question_proof(db, run, results, proof);
    if (!detectors::brings_trial(run, proof, !run.fixes.empty())) continue;
    for (const auto& listing : entries_of(db, existing_test(db, proof.test).value(), run.platform))
      release_if_proved(db, listing, run.platform, arrives, by_rules(db, run));
  }
}

MergeClaim weigh_claim_of_merge(Transaction& db, const Call& call, std::span<const Listing> entries) {
  const Author author{rules, call.now};
  const auto any = [](const FixTrial& /*proof*/, const Listing& /*listing*/) { return true; };
  MergeClaim claim;
  for (const auto& listing : entries) {
    auto platforms = listing.platforms();
    const bool is_everywhere = platforms.empty();
    for (const auto& status : is_everywhere ? storage::list_platforms(db) : std::vector<PlatformStatus>{})
      platforms.insert(status.platform);
    MergeClaim::Entry proved{listing.test.name};
    for (const auto& platform : platforms) {
      if (listing.covers(platform) && (release_if_proved(db, listing, platform, any, author, true) ||
                                       release_by_runs(db, listing, platform, author)))
        proved.platforms.insert(platform);
    }
    auto after = storage::find_quarantine(db, listing.id).value();
    // An entry for all platforms closes with the last that the project has.
    if (is_everywhere && !proved.platforms.empty() && after.listing.is_open() &&
        std::ranges::none_of(platforms, [&](const auto& one) { return after.listing.covers(one); }))
      save_and_log(db, after,
                   {detectors::release(after, "", release_mark(db.project), "Its fix is proved on every platform")},
                   author);
    if (!proved.platforms.empty()) claim.proved.push_back(std::move(proved));
    if (after.listing.is_open())
      claim.unproved.push_back({listing.test.name, after.listing.platforms(), after.listing.origin == Origin::manual});
  }
  return claim;
}

}  // namespace deflake::service
