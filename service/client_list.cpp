#include "service/client_list.hpp"

#include "detectors/flake_profile.hpp"
#include "detectors/run_health.hpp"
#include "detectors/signature.hpp"
#include "service/watching.hpp"
#include "storage/failures.hpp"
#include "storage/quarantines.hpp"
#include "storage/runs.hpp"
#include "storage/tests.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

ClientList::Entry entry_for(Transaction& db, Listing listing, const std::optional<Run>& job) {
  ClientList::Entry entry;
  if (listing.match != Match::exact) {
    entry.tests = listing.match == Match::pattern ? storage::tests_matching(db, listing.pattern())
                                                  : storage::tests_matching_as_pytorch(db, listing.test);
    const auto is_protected = [&](const Test& test) { return db.project.settings.protects(test); };
    // PyTorch would match the protected ones again by itself, so it gets the others one by one.
    if ((std::erase_if(entry.tests, is_protected) > 0 || is_protected(listing.test)) && !job)
      listing.match = Match::pattern;
  } else {
    entry.tests = {storage::find_test(db, listing.test.id).value()};
  }
  if (job && listing.match == Match::exact) {
    // Only what the entry is listed for: the job's own branch is unknown here, and its flakes must not excuse it.
    const auto flakes = storage::recent_flakes(db, listing.test.id, "", TimePoint{});
    const auto quarantine = storage::find_quarantine(db, listing.id).value();
    entry.flake = detectors::profile_of(flakes, quarantine, job->platform, {.trunk = true}, db.project);
    entry.flake.signatures = quarantine.signatures;
  }
  if (job) listing.progress = progress_of(db, listing);
  entry.listing = std::move(listing);
  return entry;
}

}  // namespace

Result<ClientList> client_list(const Service& service, const Call& call, const ListQuery& query,
                               const std::optional<Run>& job) {
  auto plain = disable_list(service, call, query);
  if (!plain) return fail(plain.error());
  ClientList list{plain->version, detectors::signature_version, service.configured_settings(call.project)};
  list.warnings = std::move(plain->warnings);
  Transaction db{service.database, storage::Access::read};
  if (!open_existing(db, service, call)) return list;
  list.settings = db.project.settings;
  auto named = job;
  if (named) {
    list.settings.place(*named);
    list.usual_tests = detectors::usual_tests(*named, storage::earlier_run_sizes(db, *named));
  }
  for (auto& listing : plain->items) list.entries.push_back(entry_for(db, std::move(listing), named));
  return list;
}

}  // namespace deflake::service
