#include "service/trackers/owner_news.hpp"

#include "service/insights/owners.hpp"
#include "storage/projects/projects.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

// An entry or a decision may have been made before a report named the test's file.
Test as_known_now(Transaction& db, const Test& test) {
  return test.id ? storage::find_test(db, test.id).value_or(test) : test;
}

}  // namespace

std::vector<Owners> owners_of_tests(const Service& service, const Call& call, const std::vector<Test>& tests) {
  if (tests.empty()) return {};
  return read_project<std::vector<Owners>>(service, call,
                                           [&](Transaction& db) {
                                             auto owners = code_owners(db);
                                             std::vector<Owners> found;
                                             found.reserve(tests.size());
                                             for (const auto& test : tests)
                                               found.push_back(owners.of(as_known_now(db, test)));
                                             return found;
                                           })
      .value();
}

OwnersFile owners_file(const Service& service, const Call& call) {
  return read_project<OwnersFile>(service, call, storage::load_owners_file).value();
}

std::vector<Listing> entries_with_new_owners(const Service& service, const Call& call, const OwnersFile& earlier) {
  return read_project<std::vector<Listing>>(
             service, call,
             [&](Transaction& db) {
               auto now = code_owners(db);
               insights::CodeOwners before{earlier.content, earlier.root};
               auto entries = *storage::current_listings(db);
               for (auto& listing : entries) {
                 listing.test = as_known_now(db, listing.test);
                 listing.owners = now.of(listing.test);
                 for (const auto& owner : before.of(listing.test)) listing.owners->erase(owner);
               }
               std::erase_if(entries, [](const Listing& listing) { return listing.owners->empty(); });
               return entries;
             })
      .value();
}

detectors::WeeklyDigests weekly_digests(const Service& service, const Call& call, DecisionId after, DecisionId last) {
  return read_project<detectors::WeeklyDigests>(
             service, call,
             [&](Transaction& db) {
               auto owners = code_owners(db);
               detectors::WeeklyDigests digests;
               for (const auto& decision : storage::list_decisions(db, {}, {after.value, last.value - after.value})) {
                 if (decision.id <= last && decision.quarantine)
                   digests.add(decision, owners.of(as_known_now(db, decision.test)));
               }
               for (const auto listings = storage::current_listings(db); const auto& listing : *listings) {
                 if (db.project.settings.is_overdue(listing.since, call.now))
                   digests.add_overdue(listing, owners.of(as_known_now(db, listing.test)));
               }
               return digests;
             })
      .value();
}

}  // namespace deflake::service
