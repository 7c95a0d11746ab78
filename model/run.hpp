#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/error.hpp"
#include "model/ids.hpp"
#include "model/parameters.hpp"
#include "model/time.hpp"

namespace deflake {

// Who made a request. What an untrusted actor uploads gets a verdict, but is evidence for no one else.
struct Actor {
  std::string name;
  bool trusted = false;
};

enum class ListMode { mute, skip };
constexpr auto names_of(ListMode /*unused*/) { return std::to_array<std::string_view>({"mute", "skip"}); }

// The line of work that a run belongs to: trunk, a pull request or a branch.
struct Change {
  bool trunk = false;
  std::string branch;
  std::optional<std::int64_t> pr;
};

// A branch's push and its pull request are one change; two pull requests from forks' branches of one name are two.
bool same_change(const Change& a, const Change& b);

// A merge queue tests a pull request on a branch that is named for it, and often for the commit it rests on.
struct QueuedChange {
  std::int64_t pr = 0;
  std::string base;
};
std::optional<QueuedChange> queued_change(std::string_view branch);

enum class Outcome : std::uint8_t { passed, failed, skipped };

// Executions, not tests.
struct Counts {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t skipped = 0;

  std::int64_t total() const { return passed + failed + skipped; }
  void add(Outcome outcome, std::int64_t times = 1) {
    (outcome == Outcome::passed ? passed : outcome == Outcome::failed ? failed : skipped) += times;
  }
  Counts& operator+=(const Counts& other);
  friend bool operator==(const Counts&, const Counts&) = default;
};

// What a build tool printed for a whole test file. It serves to compare machines, and says nothing about any test.
struct FileTotals {
  std::string file;
  Counts counts;
  std::int64_t errors = 0;  // Among the failed.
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

  // What we made of it.
  RunId id = 0;
  CommitId commit_id = 0;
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
  bool ok = false;
};

// Empty text and absent values filter nothing.
struct RunQuery {
  std::string platform;
  std::string branch;
  std::optional<bool> ok;
};

struct RunSize {
  std::int64_t tests = 0;
  std::int64_t failed_tests = 0;
};

constexpr auto run_parameter_names = std::to_array<std::string_view>(
    {"commit", "platform",  "variant", "branch",   "pr",           "head",      "base",
     "job",    "ci_run",    "attempt", "log_url",  "shard",        "partial",   "fixes",
     "time",   "exit_code", "repeat",  "isolated", "list_version", "list_mode", "merged_pr"});

// Fills in what the uploader said. Whether the run is on trunk is left for the project's settings to say.
Result<Run> parse_run(const Parameters& parameters, TimePoint now);

}  // namespace deflake
