#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/insights/history.hpp"

namespace deflake::insights {

constexpr std::size_t grid_commits = 40;

// `appearances` come by commit, the newest first. The grid shows the first few commits, and the rates use them all.
Grid grid_of(std::span<const PastResult> results);

// `failures` come newest first, here and below. The commonest group is first, and samples are left out.
std::vector<FailureGroup> group_failures(std::span<const Occurrence> failures);

}  // namespace deflake::insights
