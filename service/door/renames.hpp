#pragma once

#include "detectors/runs/results.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/runs/test_ids.hpp"

namespace deflake::service {

// Those that the upload's vetting claims, where the run has the new name and not the old.
FormerNames claimed_renames(Transaction& db, const Report& report, const storage::IdentifiedTests& tests);

// Where a run has both a failed test and its successor, another test has taken the old name. It then stands for itself.
void add_reused_names(Transaction& db, const Run& run, const detectors::Results& results, FormerNames& renames);

// For a run of trunk: the renames that it brings there. They are those that it `claims`, and those of the changes whose
// new names it is the first to have.
FormerNames renames_reaching_trunk(Transaction& db, const Run& run, const storage::IdentifiedTests& tests,
                                   FormerNames claims);

// Merges them, and ends those of the changes.
void follow_renames(Transaction& db, const FormerNames& renames, const Author& author);

}  // namespace deflake::service
