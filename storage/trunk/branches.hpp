#pragma once

#include "storage/database.hpp"

namespace deflake::storage {

// All of these go by trusted runs only.

// The mainline of the newest run since then of a pull request from this branch.
std::optional<std::string> mainline_of_pull_request(Transaction& db, const std::string& branch, TimePoint since);

bool is_known_mainline(Transaction& db, const std::string& branch);

bool has_pushes(Transaction& db, const std::string& branch);

// Takes the branch's earlier pushes, and so their flakes, away from trunk.
void make_mainline(Transaction& db, const std::string& branch);

// The commits that the run's change had before the run's own, the newest first.
std::vector<CommitId> earlier_pushes(Transaction& db, const Run& run);

// The commit of the change that was last to get its first trusted run.
std::optional<CommitId> newest_commit_of(Transaction& db, const Change& change);

}  // namespace deflake::storage
