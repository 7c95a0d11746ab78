#include "service/pytorch/imported.hpp"

#include <iterator>

#include "detectors/pytorch/imported.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/release.hpp"
#include "model/pytorch/naming.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"

namespace deflake::service {
namespace {

bool import_entry(Transaction& db, const Call& call, const PytorchEntry& entry, Quarantine& quarantine) {
  const auto as_given = fmt::format("{} {} {}", entry.issue.value_or(0), entry.url, join(entry.platforms, ","));
  if (std::exchange(quarantine.imported_as, as_given) == as_given) return false;
  auto& listing = quarantine.listing;
  listing.issue = entry.issue;
  listing.issue_url = entry.url;
  auto decisions = detectors::list_exactly(quarantine, ManualListing{entry.platforms}, "Imported from PyTorch's list",
                                           release_mark(db.project), call.now);
  for (auto& decision : decisions) decision.evidence["issue"] = listing.issue.value_or(0);
  listing.origin = Origin::imported;
  save_and_log(db, quarantine, std::move(decisions), {call.actor, call.now});
  return true;
}

void update_entry(Transaction& db, const Run& run, const Listing& listing, const detectors::TrackedRun& tracked,
                  TrackRecord& record) {
  detectors::begin_imported_record(record, listing, run);
  const auto decision =
      tracked.empty()
          ? std::nullopt
          : detectors::count_toward_release(record, run, tracked, listing.is_fixed_by(run.fixes), db.project.settings);
  if (decision) {
    auto quarantine = storage::find_quarantine(db, listing.id).value();
    detectors::release_imported(quarantine, record, storage::track_records_of(db, listing.id),
                                release_mark(db.project));
    save_and_log(db, quarantine, {*decision}, by_rules(db, run));
  }
}

}  // namespace

Result<ImportResult> import_list(const Service& service, const Call& call, const std::vector<PytorchEntry>& entries) {
  return write_project<ImportResult>(service, call, Missing::create, [&](Transaction& db) {
    ImportResult result;
    std::set<std::string> unknown;
    std::map<std::pair<std::string, std::string>, Quarantine> known;
    for (auto& quarantine : storage::inexact_quarantines(db)) {
      const auto test = quarantine.listing.test;
      if (quarantine.listing.match == Match::pytorch) known.try_emplace({test.suite, test.name}, std::move(quarantine));
    }
    for (const auto& entry : entries) {
      const auto found = known.find({entry.test.suite, entry.test.name});
      Quarantine blank{
          .listing = {.match = Match::pytorch, .test = {.suite = entry.test.suite, .name = entry.test.name}}};
      ++(import_entry(db, call, entry, found == known.end() ? blank : found->second) ? result.changed
                                                                                     : result.unchanged);
      std::ranges::copy_if(entry.platforms, std::inserter(unknown, unknown.end()), std::not_fn(is_pytorch_platform));
    }
    for (const auto& platform : unknown)
      result.warnings.push_back(fmt::format(
          "PyTorch does not know the platform {}. It is kept as it is, and does not mean all", quote(platform)));
    result.version = db.project.list_version;
    return result;
  });
}

void update_imported_records(Transaction& db, const Run& run, const Report& report, std::span<const TestId> ids,
                             const detectors::Results& results) {
  const auto patterns = storage::current_patterns(db);
  const auto matched = detectors::tests_of_imported(*patterns, run.platform, report.executions, ids);
  std::vector<Tracked> subjects;
  subjects.reserve(matched.size());
  for (const auto& [index, tests] : matched) subjects.emplace_back(patterns->all()[index].id);
  auto stored = storage::find_track_records(db, run.platform, subjects);
  std::vector<TrackRecord> records;
  for (const auto& [index, tests] : matched) {
    const auto& listing = patterns->all()[index];
    auto& record = stored.try_emplace({listing.id, run.platform}, TrackRecord{listing.id, run.platform}).first->second;
    update_entry(db, run, listing, detectors::tracked_run(tests, run, results), record);
    records.push_back(std::move(record));
  }
  storage::save_track_records(db, records);
}

}  // namespace deflake::service
