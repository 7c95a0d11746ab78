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

bool import_entry(Transaction& db, const Call& call, const PytorchEntry& entry) {
  auto quarantine = storage::quarantine_of_pytorch_test(db, entry.test);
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

void update_entry(Transaction& db, const Run& run, const Listing& listing, const detectors::TrackedRun& tracked) {
  auto record =
      storage::find_track_record(db, run.platform, listing.id).value_or(TrackRecord{listing.id, run.platform});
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
  storage::save_track_record(db, record);
}

}  // namespace

Result<ImportResult> import_list(const Service& service, const Call& call, const std::vector<PytorchEntry>& entries) {
  return write_project<ImportResult>(service, call, Missing::create, [&](Transaction& db) {
    ImportResult result;
    std::set<std::string> unknown;
    for (const auto& entry : entries) {
      ++(import_entry(db, call, entry) ? result.changed : result.unchanged);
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
  const auto listings = storage::pattern_listings(db);
  for (const auto& [index, tests] : detectors::tests_of_imported(listings, run.platform, report.executions, ids))
    update_entry(db, run, listings[index], detectors::tracked_run(tests, run, results));
}

}  // namespace deflake::service
