#pragma once

#include "insights/advice.hpp"
#include "service/service.hpp"

namespace deflake::service {

// It reads each run once, and lasts as long as `db`.
insights::FactsOfRun facts_of_runs(Transaction& db);

}  // namespace deflake::service
