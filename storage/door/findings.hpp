#pragma once

#include "detectors/door/findings.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

void insert_findings(Transaction& db, const Run& run, std::span<const DoorFinding> findings);

// Those that block come first.
std::vector<DoorFinding> findings_of_run(Transaction& db, const Run& run);
// Of the runs of its pull request or its branch that are not void, in their order.
std::vector<detectors::PastFinding> findings_of_change(Transaction& db, const Change& change);
// Those of these runs that have any.
std::set<RunId> runs_with_findings(Transaction& db, const std::vector<RunId>& runs);

// The changes that were found to make this test flaky by their own lines.
std::vector<Change> changes_that_brought(Transaction& db, TestId test);

// The `waive` decisions about these tests, for any change.
std::vector<Decision> waivers_of(Transaction& db, const TestSet& tests);

struct TrunkRuns {
  std::map<TestId, std::int64_t> of_test;
  TimePoint since = TimePoint::max();
};
// How many of trunk's newest runs on the platform have had each of these tests among its neighbours.
TrunkRuns count_trunk_runs(Transaction& db, const std::string& platform, const TestSet& tests);

}  // namespace deflake::storage
