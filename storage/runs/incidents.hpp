#pragma once

#include "model/page.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Of one that is stored already, only the number of tests changes, and only upward.
void save_incident(Transaction& db, const Incident& incident);

std::set<SignatureId> signatures_with_incidents(Transaction& db, const std::vector<SignatureId>& among);
// Each has only its commit, its change and whether it is trusted.
std::vector<Run> runs_with_incident(Transaction& db, SignatureId signature, TimePoint from, TimePoint to);

// Newest first, and one more than the page's limit.
std::vector<Incident> list_incidents(Transaction& db, const PageRequest& page);

}  // namespace deflake::storage
