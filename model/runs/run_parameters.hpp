#pragma once

#include "model/runs/parameters.hpp"
#include "model/runs/run.hpp"

namespace deflake {

constexpr auto run_parameter_names = std::to_array<std::string_view>(
    {"commit",       "platform",  "variant",   "branch",  "pr",     "head",     "base",      "job",    "ci_run",
     "attempt",      "log_url",   "shard",     "partial", "fixes",  "time",     "exit_code", "repeat", "isolated",
     "list_version", "list_mode", "merged_pr", "target",  "folder", "finished", "explained", "parents"});

constexpr std::size_t most_parents = 50;

// Fills in what the uploader said. Whether the run is on trunk is left for the project's settings to say.
Result<Run> parse_run(const Parameters& parameters, TimePoint now, std::string_view issue_key = "");

}  // namespace deflake
