#pragma once

#include "detectors/runs/results.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Counts a trusted run toward the rate and the streak of each test that has flaked on its platform, and enables those
// that have passed enough. `gained` are the tests that this run has shown to have one more flake.
void update_track_records(Transaction& db, const Run& run, const detectors::Results& results,
                          const std::set<TestId>& gained);

// For each platform that is listed automatically, or where an imported one has been seen.
std::vector<Progress> progress_of(Transaction& db, const Listing& listing);

}  // namespace deflake::service
