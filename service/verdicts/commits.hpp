#pragma once

#include "model/verdicts/commit_verdict.hpp"
#include "service/service.hpp"

// The verdict over all jobs.
namespace deflake::service {

struct VerdictQuery {
  std::vector<std::string> expected_jobs;       // It stays pending until each has reported.
  std::optional<std::int64_t> most_of_a_cause;  // Of the failures to show. The rest are counted.
  bool with_advice = false;
};

// `sha` is the tested commit, or a pull request's head.
Result<CommitVerdict> judge_commit(const Service& service, const Call& call, const std::string& sha,
                                   const VerdictQuery& query);

// That of its newest push, or of the push `head` if that is not empty.
Result<CommitVerdict> judge_pull_request(const Service& service, const Call& call, std::int64_t number,
                                         const std::string& head, const VerdictQuery& query);

}  // namespace deflake::service
