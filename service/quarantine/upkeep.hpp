#pragma once

#include "service/service.hpp"

// Changes to the disable list that come from the passing of time or from the settings, and from no failure.
namespace deflake::service {

bool list_needs_upkeep(Transaction& db, TimePoint now);

// Ends the manual entries whose `until` has come, and follows `always_disable` and `never_disable`.
void keep_up_list(Transaction& db, TimePoint now);

}  // namespace deflake::service
