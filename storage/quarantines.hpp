#pragma once

#include <optional>
#include <vector>

#include "model/quarantine.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Open or closed.
std::optional<Quarantine> find_quarantine(Transaction& db, QuarantineId id);
std::optional<Quarantine> quarantine_of_test(Transaction& db, TestId test);

// Numbers a new quarantine. If the disable list now reads differently, that is its next version.
void save_quarantine(Transaction& db, Quarantine& quarantine);

// In the order of their ids.
std::vector<Listing> current_listings(Transaction& db);
std::vector<Listing> listings_at(Transaction& db, std::int64_t version);

// The listed entries whose `until` has come.
std::vector<QuarantineId> expired_quarantines(Transaction& db, TimePoint now);

}  // namespace deflake::storage
