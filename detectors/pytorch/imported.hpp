#pragma once

#include "model/quarantine/patterns.hpp"
#include "model/runs/report.hpp"

namespace deflake::detectors {

// For each imported entry among `patterns` that covers the platform, by its index, the tests of a run that it matches.
// `ids` has each execution's test.
std::map<std::size_t, std::set<TestId>> tests_of_imported(const Patterns& patterns, const std::string& platform,
                                                          std::span<const Execution> executions,
                                                          std::span<const TestId> ids);

// False where an entry in PyTorch's manner already has the test here. With one that has it elsewhere, it shares the
// issue.
bool needs_own_entry(Listing& listing, std::span<const Listing> patterns, const std::string& platform);

}  // namespace deflake::detectors
