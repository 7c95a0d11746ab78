#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "model/ids.hpp"
#include "model/mismatch.hpp"
#include "model/run.hpp"
#include "model/time.hpp"

namespace deflake {

// A test's attempts in one run, a letter each, in order: F failed and P passed, in lower case when isolated.
using Attempts = std::string;

constexpr bool is_failure(char attempt) { return attempt == 'F' || attempt == 'f'; }
inline std::int64_t failures_in(const Attempts& attempts) { return std::ranges::count_if(attempts, is_failure); }
inline std::int64_t passes_in(const Attempts& attempts) { return std::ssize(attempts) - failures_in(attempts); }

// A failure's message with what varies between occurrences masked.
struct Signature {
  SignatureId id = 0;
  std::int64_t version = 0;
  std::string text;
};

// What the other executions on its commit, platform and variant say about a failure.
enum class Standing {
  unsettled,  // The test has not passed there.
  doubtful,   // It has, but in what may be another configuration.
  flaky,
};
constexpr auto names_of(Standing /*unused*/) {
  return std::to_array<std::string_view>({"unsettled", "doubtful", "flaky"});
}

// One test's failed attempts in one run and variant.
struct Failure {
  RunId run = 0;
  TestId test = 0;
  std::string variant;
  Attempts attempts;
  SignatureId signature = 0;         // Of the last failed attempt.
  std::set<SignatureId> signatures;  // Of all of them.
  std::string message;               // Of the last failed attempt, cut short.
  bool evidence = true;              // False for an untrusted or replayed result.
  std::optional<Mismatch> mismatch;  // The worst of its attempts.
  std::optional<IncidentId> incident;
  std::string infrastructure;  // The name of the pattern that all its failed attempts match.
  bool broken = false;         // Trunk was broken for it, so it counts toward no disable.
  bool is_error = false;
  std::int64_t duration_ms = 0;  // Of its failed attempts.

  Standing standing = Standing::unsettled;
  bool passed_in_suite = false;  // A pass that made it flaky was not an isolated one.
  std::int64_t flakes = 0;       // The streaks of failures that begin in this run.

  bool is_machines_fault() const { return incident || !infrastructure.empty(); }
};

// What a test's past flakes look like.
struct FlakeProfile {
  std::set<SignatureId> signatures;      // Those that may excuse a failure.
  std::set<SignatureId> seen_elsewhere;  // Those of its recent flakes on other changes.
  std::int64_t failed_retries = 0;
  std::int64_t recoveries = 0;
  std::optional<Mismatch> worst;
};

// A failure with the facts of its run.
struct PastFailure {
  Failure failure;
  CommitId commit_id = 0;
  std::string commit;
  std::string platform;
  Change change;
  TimePoint time;
  std::int64_t passes_on_commit = 0;
  std::int64_t failures_on_commit = 0;
};

// Where outcomes are compared.
struct Scope {
  CommitId commit = 0;
  std::string platform;
  std::string variant;
};

// What one run saw of one test.
struct Sighting {
  RunId run = 0;
  TimePoint time;
  std::optional<std::int64_t> attempt;
  std::string job;
  std::string ci_run;
  Attempts attempts;
  bool incident = false;  // Its failures belong to a mass failure, or match an infrastructure pattern.
};

// A test's executions in one scope, kept from its first failure there.
struct Tally {
  TestId test = 0;
  std::int64_t passes = 0;
  std::int64_t failures = 0;
  std::int64_t incident_failures = 0;  // Among `failures`.
  TimePoint last_failure;
  bool settled = false;  // Every failure is known to be a flake.
};

// An item of the flaky report.
struct FlakyTest {
  TestId test = 0;
  std::string suite;
  std::string name;
  std::string platform;
  std::int64_t flaky_commits = 0;
  std::int64_t failures = 0;
  std::int64_t passes = 0;
  TimePoint last_seen;
  bool disabled = false;
};

struct FlakyQuery {
  std::string platform;  // Empty for all.
  std::optional<TimePoint> since;
  bool include_incidents = false;
  std::optional<FlakyTest> after;  // Only its flaky_commits, test and platform matter.
  std::int64_t limit = 100;
};

}  // namespace deflake
