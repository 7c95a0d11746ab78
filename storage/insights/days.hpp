#pragma once

#include "model/insights/overview.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// With `sign` -1 it takes them out, as is needed around a change to the run's failures.
void add_to_days(Transaction& db, const RunTotals& totals, std::int64_t sign);
void note_report(Transaction& db, const Run& run);

std::vector<PlatformDay> platform_days(Transaction& db, Day first);
// Up to the project's day. "" is every platform.
std::vector<TestDay> flaky_test_days(Transaction& db, const std::string& platform, Day first);

// By name, with only their last runs.
std::vector<PlatformStatus> list_platforms(Transaction& db);

}  // namespace deflake::storage
