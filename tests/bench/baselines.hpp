#pragma once

#include <filesystem>
#include <functional>

#include "tests/bench/workload.hpp"

namespace deflake::bench {

// SQLite used directly, with prepared statements and durable commits, and neither HTTP nor parsing.

// Results a second into a table with a row for each and two indexes, a commit for each run.
// Each call stores so many more runs.
std::function<double(int runs)> row_store_rate(const std::filesystem::path& file);

// Commits a second, each of one small row.
double bare_commit_rate(const std::filesystem::path& file, int commits);

// Results a second that reading a report alone gives.
double parsing_rate(int runs);

}  // namespace deflake::bench
