#pragma once

#include <filesystem>

#include "tests/bench/workload.hpp"

namespace deflake::bench {

// SQLite used directly, with prepared statements and durable commits, and neither HTTP nor parsing.

// Results a second into a table with a row for each and two indexes, a commit for each run.
double row_store_rate(const std::filesystem::path& file, int runs);

// Commits a second, each of one small row.
double bare_commit_rate(const std::filesystem::path& file, int commits);

// Results a second that reading a report alone gives.
double parsing_rate(int runs);

}  // namespace deflake::bench
