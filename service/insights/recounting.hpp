#pragma once

#include "service/service.hpp"

namespace deflake::service {

// Keeps the daily totals right through a `change` to the failures of these runs.
void recount_around(Transaction& db, const std::set<RunId>& runs, const std::function<void()>& change);

}  // namespace deflake::service
