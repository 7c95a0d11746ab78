#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "model/ids.hpp"
#include "model/time.hpp"

namespace deflake {

// The passes of an unmerged change that claims to fix a test. They count when it reaches trunk.
struct Proof {
  std::int64_t passes = 0;
  std::string commit;  // The change's own.
  std::optional<std::int64_t> pr;
};

// Running totals for a test on a platform, kept from its first flake there.
// A trial is an execution that is no retry of a failure.
struct Watch {
  TestId test = 0;
  std::string platform;
  std::set<std::string> variants;    // Where it flaked. Trials elsewhere prove nothing.
  std::set<SignatureId> signatures;  // Those it is known to flake with.
  bool fails_alone = false;          // It has failed in isolation.
  std::int64_t reopenings = 0;

  std::int64_t trials = 0;
  std::int64_t failed_trials = 0;  // With a known signature.
  std::int64_t span = 0;           // The trials up to the latest of those.
  RunId last_failed_run = 0;
  TimePoint last_failure;

  std::int64_t passes = 0;  // The streak since then.
  TimePoint first_pass;
  TimePoint last_pass;

  TimePoint last_in_suite;  // When it last passed at once among its usual neighbours.
  TimePoint last_skipped;   // When such a run last left it out.
  Proof proof;
};

// How far a listed test has come toward its release on one platform.
struct Progress {
  std::string platform;
  std::int64_t passes = 0;
  std::int64_t passes_needed = 0;
  std::optional<double> days_left;  // At the pace so far.
  std::string summary;
  bool isolated_passes_count = false;
};

enum class StreakState { unexplained, broken, always_flaky };
constexpr auto names_of(StreakState /*unused*/) {
  return std::to_array<std::string_view>({"unexplained", "broken", "always_flaky"});
}

// The newest trunk commits, on each of which a test failed.
struct TrunkStreak {
  TestId test = 0;
  std::string platform;
  std::string variant;
  SignatureId signature = 0;
  std::int64_t commits = 0;
  std::int64_t steady_commits = 0;  // The last so many, on which it never passed.
  CommitId first_commit = 0;
  CommitId first_steady_commit = 0;
  CommitId last_commit = 0;
  RunId last_run = 0;
  TimePoint first_time;
  TimePoint last_time;
  // always_flaky: it fails first and passes on retry, but was never seen to pass at once, so nothing broke it.
  StreakState state = StreakState::unexplained;

  CommitId first_bad() const { return steady_commits > 0 ? first_steady_commit : first_commit; }
};

}  // namespace deflake
