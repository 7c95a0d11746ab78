#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/history.hpp"

namespace deflake::detectors {

constexpr std::size_t grid_commits = 40;

// `appearances` come by commit, the newest first. The grid shows the first few commits, and the rates use them all.
Grid grid_of(std::span<const Appearance> appearances);

// `failures` come newest first, here and below. The commonest group is first, and samples are left out.
std::vector<FailureGroup> group_failures(std::span<const Occurrence> failures);

// Nullopt without a numeric mismatch. `platforms` are those that the test is known to run on.
std::optional<NumericAdvice> advise_on_tolerance(std::span<const Occurrence> failures, const Platforms& platforms);

// A shell command that repeats the test until a failure is likely. `producer` is the runner's name, if it is known.
std::string reproduction_of(const Test& test, const std::string& producer, double failure_rate);

}  // namespace deflake::detectors
