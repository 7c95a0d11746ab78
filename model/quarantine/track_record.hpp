#pragma once

#include <map>
#include <set>
#include <variant>
#include <vector>

#include "model/ids.hpp"
#include "util/time.hpp"

namespace deflake {

// The passes of an unmerged change that claims to fix a test. They count when it reaches trunk.
struct FixProof {
  std::int64_t passes = 0;
  std::string commit;  // The change's own.
  std::optional<std::int64_t> pr;
};

// Whose track record it is: a test's, or that of an imported entry, whose tests count as one.
using Tracked = std::variant<TestId, QuarantineId>;

// Running totals for a test on a platform, kept from its first flake there.
// A first try is an execution that is no retry of a failure.
struct TrackRecord {
  Tracked subject;
  std::string platform;
  std::set<std::string> variants;    // Where it flaked. Passes elsewhere prove nothing.
  std::set<SignatureId> signatures;  // Those it is known to flake with.
  bool fails_alone = false;          // It has failed in isolation.
  std::int64_t reopenings = 0;

  std::int64_t first_tries = 0;
  std::int64_t failed_first_tries = 0;  // With a known signature.
  std::int64_t span = 0;                // The first tries up to the latest of those.
  RunId last_failed_run;
  TimePoint last_failure;

  std::int64_t passes = 0;  // The streak since then.
  TimePoint first_pass;
  TimePoint last_pass;

  TimePoint last_in_suite;  // When it last passed at once among its usual neighbours.
  TimePoint last_skipped;   // When such a run last left it out.
  FixProof proof;
  std::vector<std::int64_t> passed_in;  // A number for the change of each of the streak's newest passes off trunk.
};

using TrackRecords = std::map<std::pair<Tracked, std::string>, TrackRecord>;  // By subject and platform.

// How far a listed test has come toward its release on one platform.
struct Progress {
  std::string platform;
  std::int64_t passes = 0;
  std::int64_t passes_needed = 0;
  std::optional<double> days_left;  // At the pace so far.
  std::string summary;
  bool isolated_passes_count = false;
};

}  // namespace deflake
