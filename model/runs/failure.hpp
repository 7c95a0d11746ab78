#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <vector>

#include "model/ids.hpp"
#include "model/runs/mismatch.hpp"
#include "util/time.hpp"

namespace deflake {

// A test's attempts in one run, a letter each, in order: F failed and P passed, in lower case when isolated.
using Attempts = std::string;

constexpr bool is_failure(char attempt) { return attempt == 'F' || attempt == 'f'; }
inline std::int64_t failures_in(const Attempts& attempts) { return std::ranges::count_if(attempts, is_failure); }
inline std::int64_t passes_in(const Attempts& attempts) { return std::ssize(attempts) - failures_in(attempts); }

// A failure's message with what varies masked.
struct Signature {
  SignatureId id;
  std::int64_t version = 0;
  std::string text;
};

// What one failure, or several at one statement, have in common beyond their signature.
struct Particulars {
  SignatureId signature;
  SignatureId wording;    // The signature, unless the text lists things in an order of chance.
  std::string statement;  // Without line numbers. Empty where the text does not show it.
  // Those that do not vary by nature, and never did among these failures. The key is a value's place: the word that
  // comes before it, and which of the values after that word it is.
  std::map<std::string, std::string> values;
  std::int64_t failures = 1;  // A run counts once, since its attempts share a machine and a moment.
};

// What the other executions on its commit, platform and variant say about a failure.
enum class Flakiness {
  unsettled,  // The test has not passed there.
  doubtful,   // It has, but in what may be another configuration.
  flaky,
};
constexpr auto names_of(Flakiness /*unused*/) {
  return std::to_array<std::string_view>({"unsettled", "doubtful", "flaky"});
}

// One test's failed attempts in one run and variant.
struct Failure {
  RunId run;
  TestId test;
  std::string variant;
  Attempts attempts;
  SignatureId signature;             // Of the last failed attempt.
  std::set<SignatureId> signatures;  // Of all of them.
  std::string message;               // Of the last failed attempt, cut short.
  bool reliable = true;              // False for an untrusted or replayed result.
  std::optional<Mismatch> mismatch;  // The worst of its attempts.
  std::optional<IncidentId> incident;
  std::string infrastructure;  // The name of the pattern that all its failed attempts match.
  bool broken = false;         // Trunk was broken for it, so it counts toward no disable.
  bool is_error = false;
  std::int64_t duration_ms = 0;  // Of its failed attempts.
  // One for each signature and statement among them. One that an early release stored has none.
  std::vector<Particulars> particulars;

  Flakiness flakiness = Flakiness::unsettled;
  bool passed_in_suite = false;  // A pass that made it flaky was not an isolated one.
  std::int64_t flakes = 0;       // The streaks of failures that begin in this run.

  bool is_machines_fault() const { return incident || !infrastructure.empty(); }
};

// The whole text of one failure.
struct Sample {
  std::string message;
  std::string trace;
};

// A mass failure within one run.
struct Incident {
  IncidentId id;
  RunId run;
  std::string commit;
  std::string platform;
  TimePoint time;
  std::int64_t tests = 0;
  SignatureId signature;  // The commonest among its failures.
  std::string message;    // A sample of that signature.
};

}  // namespace deflake
