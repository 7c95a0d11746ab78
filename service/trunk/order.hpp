#pragma once

#include "service/service.hpp"
#include "storage/trunk/commits.hpp"

namespace deflake::service {

// Gives a run that is yet to be stored its commit's id and place. Returns what must be saved for that.
std::vector<storage::CommitChange> place_commit(Transaction& db, Run& run);

// For each of `tests`, the newest of a span of trunk's commits on which it passed among its neighbours and never
// failed. It looks at the last few commits of the platform, and of the span's job.
std::map<TestId, CommitId> last_passes(Transaction& db, storage::TrunkSpan span, const std::string& variant,
                                       TestSet tests);

// From the runs that remain, and the parents that those have named.
void place_commits_again(Transaction& db, std::span<const Run> voided);

}  // namespace deflake::service
