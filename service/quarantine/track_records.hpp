#pragma once

#include "detectors/runs/results.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Counts a trusted run toward the rate and the streak of each test that has flaked on its platform, and enables those
// that have passed enough. `gained` are the tests that this run has shown to have one more flake.
void update_track_records(Transaction& db, const Run& run, const detectors::Results& results,
                          const std::set<TestId>& gained);

// Fills it in for each platform that is listed automatically, or where an imported entry has been seen; or for only
// one.
void add_progress(Transaction& db, std::span<Listing> listings, const std::string& platform = "");

}  // namespace deflake::service
