#pragma once

#include "model/page.hpp"
#include "model/quarantine/decision.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Sets the decision's id.
void append_decision(Transaction& db, Decision& decision);

// A page has one more than its limit.
std::vector<Decision> list_decisions(Transaction& db, const DecisionQuery& query, const PageRequest& page);
std::optional<Decision> find_decision(Transaction& db, DecisionId id);
std::vector<Decision> decisions_of_run(Transaction& db, RunId run);

// How many quarantines uploads have opened after this time.
std::int64_t count_automatic_quarantines(Transaction& db, TimePoint since);

}  // namespace deflake::storage
