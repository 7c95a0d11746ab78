#pragma once

#include "model/trackers/job_issue.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// In the order of their numbers.
std::vector<JobIssue> job_issues(Transaction& db, JobState state);
void insert_job_issue(Transaction& db, const JobIssue& issue);
void delete_job_issue(Transaction& db, std::int64_t number);

}  // namespace deflake::storage
