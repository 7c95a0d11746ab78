#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/insights/harm.hpp"
#include "model/insights/overview.hpp"
#include "model/runs/run.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Adds a judged run to the daily totals, or with `sign` -1 takes it out, as is needed around a change to its failures.
void count_run(Transaction& db, RunId run, std::int64_t sign, bool has_failures = true);
void note_report(Transaction& db, const Run& run);

std::vector<PlatformDay> platform_days(Transaction& db, Day first);
// "" is every platform.
std::vector<TestDay> flaky_test_days(Transaction& db, const std::string& platform, Day first);

// By name, with only their last runs.
std::vector<PlatformStatus> list_platforms(Transaction& db);

}  // namespace deflake::storage
