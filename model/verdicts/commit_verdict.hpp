#pragma once

#include "model/verdicts/verdict.hpp"

namespace deflake {

enum class Status { pending, passed, failed };
constexpr auto names_of(Status /*unused*/) { return std::to_array<std::string_view>({"pending", "passed", "failed"}); }

// All the runs of one job on one platform and variant.
struct JobVerdict {
  std::string platform;
  std::string variant;
  std::string job;
  std::int64_t shards = 0;
  std::int64_t missing_shards = 0;
  std::vector<RunId> runs;
  std::vector<std::string> problems;
  std::vector<JudgedFailure> failures;
  std::optional<std::int64_t> unstable_issue;
  Status status = Status::pending;
  LeftOut left_out;
  std::vector<DoorFinding> findings;
};

// A commit or a pull request, judged with all that is known now.
struct CommitVerdict {
  std::string commit;
  std::optional<std::int64_t> pr;
  std::string head;     // The change's own commit, which is `commit` unless a merge of it was tested.
  bool trusted = true;  // Else it rests on untrusted runs alone.
  std::vector<JobVerdict> jobs;
  std::vector<std::string> missing_jobs;
  Status status = Status::pending;
  std::optional<Advice> advice;  // Where a reader asks.
};

}  // namespace deflake
