#pragma once

#include "service/flakes/flake_search.hpp"
#include "service/runs/incidents.hpp"
#include "service/runs/upload.hpp"
#include "service/trunk/trunk.hpp"
#include "storage/runs/test_ids.hpp"
#include "storage/trunk/commits.hpp"

namespace deflake::service {

// All that an upload comes to, before any of it is written. It holds views of the upload.
struct Assessment {
  RunAnswer answer;  // Without decisions.
  storage::IdentifiedTests tests;
  detectors::Results results;
  std::vector<storage::CommitChange> commits;
  std::vector<Digest> new_fingerprints;
  std::vector<FoundIncident> incidents;
  FlakesFound flakes;
  TrunkChanges trunk;
  FormerNames renames;  // Those that hold within its change.

  // These change the history by which the run is judged. With any, the rest is left undone.
  bool makes_mainline = false;
  std::vector<std::pair<Test, TestId>> respelled;  // Each test as an earlier release stored it, and as it is now.
  FormerNames renamed_on_trunk;

  bool reshapes_history() const { return makes_mainline || !respelled.empty() || !renamed_on_trunk.empty(); }
};

// Only reads, but takes ids from `db.project`. Once history is `reshaped`, it does not ask for that again.
Assessment assess(Transaction& db, ReadUpload& upload, bool reshaped = false);

}  // namespace deflake::service
