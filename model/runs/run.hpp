#pragma once

#include <vector>

#include "model/projects/access.hpp"
#include "model/runs/change.hpp"
#include "model/runs/counts.hpp"
#include "model/verdicts/proofs.hpp"

namespace deflake {

enum class ListMode { mute, skip };
constexpr auto names_of(ListMode /*unused*/) { return std::to_array<std::string_view>({"mute", "skip"}); }

// Where a commit stands on trunk. A later one is greater.
struct TrunkPlace {
  std::int64_t place = 0;  // 0 where it is not known to be on trunk.
  CommitId commit;

  friend bool operator==(const TrunkPlace&, const TrunkPlace&) = default;
  friend bool operator<(const TrunkPlace& a, const TrunkPlace& b) {
    return a.place != b.place ? a.place < b.place : a.commit < b.commit;
  }
};

// One upload. Empty text means "not given".
struct Run {
  // What the uploader said.
  std::string commit;
  std::string platform;
  std::string variant;
  Change change;
  std::string head;
  std::string base;
  std::string job;
  std::string ci_run;
  std::optional<std::int64_t> attempt;
  std::string log_url;
  std::int64_t shard = 0;
  std::int64_t shards = 0;  // 0 when the job is not sharded.
  bool partial = false;
  std::vector<std::int64_t> fixes;
  std::optional<std::int64_t> merged_pr;
  TimePoint time;
  std::optional<std::int64_t> exit_code;
  std::optional<std::int64_t> repeat;
  bool isolated = false;
  std::optional<std::int64_t> list_version;
  ListMode list_mode = ListMode::mute;
  std::string folder;                // Of the repository, in which the tests ran. "." is its root.
  std::optional<bool> finished;      // The runner reached every test that it collected.
  std::optional<bool> explained;     // The command succeeds when the tests that failed here pass or are skipped.
  std::vector<std::string> parents;  // The commit's first parent, then that one's, and so on. They are not stored here.

  // What we made of it.
  RunId id;
  CommitId commit_id;
  std::int64_t place = 0;  // Its commit's.
  Actor by;
  TimePoint received;
  Counts counts;
  std::int64_t tests = 0;  // The distinct ones that ran.
  std::int64_t failed_tests = 0;
  std::int64_t unnamed_failures = 0;
  std::int64_t usual_tests = 0;  // In earlier runs of its shard; 0 where that is unknown or does not apply.
  std::int64_t duration_ms = 0;  // The sum over its executions.
  std::string producer;
  std::optional<std::int64_t> unstable_issue;  // It calls the job unstable, so that nothing in the run blocks.
  bool whole = false;                          // It shows which tests its job has.
  Ok ok;
  std::optional<DecisionId> voided;  // It is then neither trusted nor on trunk.

  TrunkPlace on_trunk() const { return {place, commit_id}; }
  bool chose_its_tests() const { return partial || isolated; }
  // The change's own commit, which is `commit` unless a merge of it was tested.
  const std::string& push() const { return head.empty() ? commit : head; }
  // The same, but edits that are not committed make another.
  const std::string& edited_push() const { return commit.find("-dirty-") == std::string::npos ? push() : commit; }
};

// Empty text and absent values filter nothing.
struct RunQuery {
  std::string platform;
  std::string branch;
  std::optional<bool> ok;
  std::string commit;
};

// What is kept in mind of an earlier run of the same job and shard.
struct EarlierRun {
  std::int64_t tests = 0;
  std::int64_t failed_tests = 0;
  bool whole = true;
  RunId id;
  CommitId commit;
  Change change;
  std::string base;
  std::int64_t place = 0;  // Its commit's.
};

// A person's request to void runs: those with these ids, or else all that have each of the things named.
struct VoidRequest {
  std::vector<RunId> ids;
  std::optional<std::string> job;  // With all its legs.
  std::string commit;
  std::optional<TokenId> token;
  std::optional<TimePoint> since;  // By when they arrived.
  std::string reason;
  bool dry_run = false;
};

}  // namespace deflake
