#pragma once

#include "model/page.hpp"
#include "model/quarantine/quarantine.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Open or closed.
std::optional<Quarantine> find_quarantine(Transaction& db, QuarantineId id);
std::optional<Quarantine> quarantine_of_test(Transaction& db, TestId test);
std::map<TestId, Quarantine> quarantines_of_tests(Transaction& db, const TestSet& tests);
std::vector<Quarantine> inexact_quarantines(Transaction& db);

// A blank one, with the id 0, if it was never listed.
Quarantine quarantine_of_pattern(Transaction& db, const TestPattern& pattern);
Quarantine quarantine_of_pytorch_test(Transaction& db, const Test& test);

// Open or closed.
std::vector<Quarantine> quarantines_with_issue(Transaction& db, std::int64_t number);
// Those that are open or wait for a person.
std::vector<Quarantine> active_quarantines(Transaction& db);

// One more than the page's limit.
std::vector<Quarantine> held_quarantines(Transaction& db, const PageRequest& page);

// Numbers a new quarantine. If the disable list now reads differently, that is its next version.
void save_quarantine(Transaction& db, Quarantine& quarantine);

// Days are the project's count of days with runs.
void mark_seen_today(Transaction& db, const TestSet& tests);
std::vector<Quarantine> quarantines_unseen_since(Transaction& db, std::int64_t day);

// In the order of their ids.
std::shared_ptr<const std::vector<Listing>> current_listings(Transaction& db);
std::shared_ptr<const Patterns> current_patterns(Transaction& db);

// No version is used twice, so one that a restore has lost is unknown.
bool has_list_version(Transaction& db, std::int64_t version);
std::vector<Listing> listings_at(Transaction& db, std::int64_t version);
std::optional<Listing> listing_at(Transaction& db, QuarantineId id, std::int64_t version);

// The listed entries whose `until` has come.
std::vector<QuarantineId> expired_quarantines(Transaction& db, TimePoint now);

}  // namespace deflake::storage
