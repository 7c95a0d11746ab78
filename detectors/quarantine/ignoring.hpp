#pragma once

#include "model/quarantine/decision.hpp"
#include "model/quarantine/listing.hpp"
#include "model/runs/report.hpp"
#include "model/runs/run.hpp"

namespace deflake::detectors {

// The alert that a job which should skip listed tests ran one.

// The entries with a test that such a run has run. `ids` has each execution's test.
std::vector<QuarantineId> entries_ignored(std::span<const Listing> listings, const Run& run,
                                          std::span<const Execution> executions, std::span<const TestId> ids);

// `was_listed` is whether the version of the list that the job used had the test, if the job named one.
Decision describe_ignoring(const Run& run, std::optional<bool> was_listed);

}  // namespace deflake::detectors
