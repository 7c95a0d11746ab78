#pragma once

#include <array>

#include "model/runs/run.hpp"

namespace deflake {

enum class StreakState { unexplained, broken, always_flaky };
constexpr auto names_of(StreakState /*unused*/) {
  return std::to_array<std::string_view>({"unexplained", "broken", "always_flaky"});
}

// The newest trunk commits, on each of which a test failed.
struct TrunkStreak {
  TestId test;
  std::string platform;
  std::string variant;
  SignatureId signature;
  std::int64_t commits = 0;
  std::int64_t steady_commits = 0;  // The last so many, on which it never passed.
  CommitId first_commit;
  CommitId first_steady_commit;
  CommitId last_commit;
  RunId last_run;
  TimePoint first_time;
  TimePoint last_time;
  // always_flaky: it fails first and passes on retry, but was never seen to pass at once, so nothing broke it.
  StreakState state = StreakState::unexplained;

  // The places of those three commits.
  std::int64_t first_place = 0;
  std::int64_t first_steady_place = 0;
  std::int64_t last_place = 0;

  TrunkPlace first() const { return {first_place, first_commit}; }
  TrunkPlace first_steady() const { return {first_steady_place, first_steady_commit}; }
  TrunkPlace last() const { return {last_place, last_commit}; }
  CommitId first_bad() const { return steady_commits > 0 ? first_steady_commit : first_commit; }
};

// A commit that a run has had, or has named as its parent.
struct Commit {
  CommitId id;
  std::string sha;
  std::int64_t place = 0;
  std::string parent;    // The first, where a run has said.
  bool vouched = false;  // A trusted run has had it.
  RunId parent_run;      // The one that named its parent.

  friend bool operator==(const Commit&, const Commit&) = default;
};

}  // namespace deflake
