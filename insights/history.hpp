#pragma once

#include "model/insights/history.hpp"
#include "model/runs/test_set.hpp"

namespace deflake::insights {

constexpr std::size_t grid_commits = 40;

// `results` come by commit, the newest first. The grid shows the first few commits, and the rates use them all.
Grid grid_of(std::span<const PastResult> results);

// `failures` come newest first, here and below. The commonest group is first, and samples are left out.
std::vector<FailureGroup> group_failures(std::span<const PastFailure> failures);

// The runs in which to look for companions: the newest few that failed outside incidents.
std::vector<RunId> runs_to_compare(std::span<const PastFailure> failures);

// The most frequent few of the tests that failed in at least two and a third of those runs, with their ids only.
std::vector<Companion> companions_in(std::span<const TestSet> failed_by_run, std::span<const TestId> except);

// The highest failure rate of any platform, or a usual one where it never failed.
double worst_rate(const Grid& grid);

}  // namespace deflake::insights
