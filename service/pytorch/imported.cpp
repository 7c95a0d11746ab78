#include "service/pytorch/imported.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/release.hpp"
#include "model/pytorch/naming.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "util/text.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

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

// An entry's tests count as one: it fails if any of them does, and passes as often as the least run of them.
detectors::Observation observe_together(const Run& run, const std::set<TestId>& tests,
                                        const detectors::Results& results) {
  detectors::Observation seen{.run = run.id, .time = run.time, .known = true};
  for (const auto& failure : results.failures) {
    if (!tests.contains(failure.test)) continue;
    if (failure.reliable && !failure.is_machines_fault()) seen.attempts = failure.attempts;
    if (!seen.attempts.empty()) return seen;
    seen.known = false;
  }
  for (const auto& part : results.parts) {
    for (const auto test : tests) {
      if (!seen.known || !part.reliable || !has_test(part.ran, test)) continue;
      const auto passes = executions_of(part.repeats, test);
      if (seen.attempts.empty() || passes < std::ssize(seen.attempts))
        seen.attempts.assign(passes, part.isolated ? 'p' : 'P');
    }
  }
  return seen;
}

void release(Transaction& db, const Run& run, QuarantineId id, const Decision& decision) {
  auto quarantine = storage::find_quarantine(db, id).value();
  const auto& listing = quarantine.listing;
  detectors::release(quarantine, run.platform, release_mark(db.project), "");
  // An entry for all platforms closes with the last on which it was seen.
  const auto waits = [&](const TrackRecord& record) { return listing.covers(record.platform); };
  if (listing.is_open() && listing.platforms().empty() &&
      std::ranges::none_of(storage::track_records_of(db, listing.id), waits))
    detectors::release(quarantine, "", release_mark(db.project), "");
  save_and_log(db, quarantine, {decision}, by_rules(db, run));
}

void watch_entry(Transaction& db, const Run& run, const Listing& listing, const std::set<TestId>& tests,
                 const detectors::Results& results) {
  const auto& settings = db.project.settings;
  auto record =
      storage::find_track_record(db, run.platform, listing.id).value_or(TrackRecord{listing.id, run.platform});
  auto seen = observe_together(run, tests, results);
  seen.is_claimed_fix = !run.change.trunk && listing.is_fixed_by(run.fixes);
  if (record.first_tries == 0) record.last_failure = std::max(record.last_failure, std::min(run.time, listing.since));
  if (seen.attempts.empty() && seen.known && !run.isolated)
    record.last_skipped = std::max(record.last_skipped, run.time);
  detectors::observe(record, seen, settings);
  auto earned = detectors::consider_releasing(record, settings);
  if (earned) record.passes = 0;  // Should it be listed again, it starts anew.
  storage::save_track_record(db, record);
  if (earned) release(db, run, listing.id, *earned);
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
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_name;
  for (std::size_t index = 0; index < listings.size(); ++index) {
    const auto& listing = listings[index];
    if (listing.origin == Origin::imported && listing.covers(run.platform)) by_name[listing.test.name].push_back(index);
  }
  if (by_name.empty()) return;

  std::map<std::size_t, std::set<TestId>> matched;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const auto& test = report.executions[at];
    for (const auto name : {test.name, generic_name(test.name)}) {
      const auto found = by_name.find(name);
      for (const auto index : found == by_name.end() ? std::span<const std::size_t>{} : found->second) {
        if (matches_as_pytorch(listings[index].test, test.suite, test.name)) matched[index].insert(ids[at]);
      }
    }
  }
  for (const auto& [index, tests] : matched) watch_entry(db, run, listings[index], tests, results);
}

}  // namespace deflake::service
