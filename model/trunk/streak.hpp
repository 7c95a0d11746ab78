#pragma once

#include <array>

#include "model/ids.hpp"
#include "util/time.hpp"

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

  CommitId first_bad() const { return steady_commits > 0 ? first_steady_commit : first_commit; }
};

// A trunk commit on which a test passed and never failed.
struct GoodCommit {
  CommitId id;
  TimePoint time;
};

}  // namespace deflake
