#pragma once

#include "model/trunk/streak.hpp"
#include "storage/database.hpp"

// Commits, and their order on trunk.
namespace deflake::storage {

std::optional<Commit> load_commit(Transaction& db, const std::string& sha);
std::optional<CommitId> find_commit(Transaction& db, const std::string& sha);
std::string sha_of(Transaction& db, CommitId commit);
// A few of those that a run has had, or has had as its head. `start` is hexadecimal, and if it is empty there are none.
std::vector<std::string> commits_beginning(Transaction& db, const std::string& start);

struct CommitChange {
  std::optional<Commit> was;
  Commit now;  // What is stored of the commit follows it to a new id.
};
void save_commit(Transaction& db, const CommitChange& change);

// Both are 0 where there is none. The time is in milliseconds.
std::int64_t first_time_on_trunk(Transaction& db, CommitId commit);
std::int64_t first_place_of_children(Transaction& db, const std::string& sha);

// Which of trunk's commits: those between two places on which a platform has run.
struct TrunkSpan {
  std::string platform;
  std::optional<std::string> job;  // Only those that this one has run.
  TrunkPlace after;
  TrunkPlace before{INT64_MAX, CommitId::highest()};
  bool whole_runs_only = false;  // Of all tests.
};
// The newest so many, first, among a bounded number.
std::vector<TrunkPlace> trunk_commits(Transaction& db, const TrunkSpan& span, std::int64_t limit);

// Whether trunk has run the same job and shard, whole, on a later commit.
bool trunk_moved_on(Transaction& db, const Run& run);

}  // namespace deflake::storage
