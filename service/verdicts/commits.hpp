#pragma once

#include "model/trackers/commit_status.hpp"
#include "service/service.hpp"

// The verdict over all jobs.
namespace deflake::service {

struct VerdictQuery {
  std::vector<std::string> expected_jobs;       // It stays pending until each has reported.
  std::optional<std::int64_t> most_of_a_cause;  // Of the failures to show. The rest are counted.
  bool with_advice = false;
  bool as_status = false;  // It also waits for the jobs that a status waits for.
};

// `sha` is the tested commit, or a pull request's head.
Result<CommitVerdict> judge_commit(const Service& service, const Call& call, const std::string& sha,
                                   const VerdictQuery& query);

// That of its newest push, or of the push `head` if that is not empty.
Result<CommitVerdict> judge_pull_request(const Service& service, const Call& call, std::int64_t number,
                                         const std::string& head, const VerdictQuery& query);

// Where the failures that block it are, up to so many.
std::vector<Annotation> annotations_of(const Service& service, const Call& call, const CommitVerdict& verdict,
                                       std::size_t most);

}  // namespace deflake::service
