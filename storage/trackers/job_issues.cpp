#include "storage/trackers/job_issues.hpp"

namespace deflake::storage {

std::vector<JobIssue> job_issues(Transaction& db, JobState state) {
  const auto fields = [](JobIssue& i) { return std::tie(i.number, i.state, i.job, i.author, i.url); };
  const auto load = [&] {
    return db.all<JobIssue>(
        fields,
        "SELECT number, state, job, author, url FROM job_issues WHERE project = ?1 AND state = ?2 ORDER BY number",
        state);
  };
  return db.recall("job_issues", load, name_of(state));
}

void insert_job_issue(Transaction& db, const JobIssue& issue) {
  db.execute("INSERT INTO job_issues VALUES (?1, ?2, ?3, ?4, ?5, ?6)", issue.number, issue.state, issue.job,
             issue.author, issue.url);
}

void delete_job_issue(Transaction& db, std::int64_t number) {
  db.execute("DELETE FROM job_issues WHERE project = ?1 AND number = ?2", number);
}

}  // namespace deflake::storage
