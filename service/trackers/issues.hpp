#pragma once

#include "detectors/trackers/issue_sync.hpp"
#include "service/service.hpp"

namespace deflake::service {

// What a tracker's issues do to the list.

struct IssueLink {
  std::int64_t number = 0;
  std::string url;
};

// Returns a sentence for each thing that the person should know. A repeat changes nothing.
std::vector<std::string> apply_edits(const Service& service, const Call& call, const IssueLink& issue,
                                     const std::vector<detectors::ClaimEdit>& edits);
// For an issue that a merge has closed. Only its tests whose fixes are proved are released.
MergeClaim take_claim_of_merge(const Service& service, const Call& call, const IssueLink& issue);
void link_issue(const Service& service, const Call& call, const IssueLink& issue,
                const std::set<QuarantineId>& entries);
// For a repository that was renamed. An issue's page is either of these and its number.
void move_issue_links(Transaction& db, const std::string& from, const std::string& to);
// The open ones, by id. An entry with this number but another tracker's URL is not among them.
std::vector<Listing> listings_of_issue(const Service& service, const Call& call, const IssueLink& issue);

// Whether any entry has it, even one that is closed.
bool has_entries(const Service& service, const Call& call, const IssueLink& issue);

// From each word that may stand for a platform to that platform.
std::map<std::string, std::string> known_platforms(const Service& service, const Call& call);

// Nullopt says that the issue with this number is about no job, or no longer open.
void set_job_issue(const Service& service, const Call& call, std::int64_t number, const std::optional<JobIssue>& issue);
std::vector<JobIssue> list_job_issues(const Service& service, const Call& call, JobState state);
// The open issue that calls this job unstable.
std::optional<std::int64_t> unstable_issue_of(Transaction& db, const std::string& job);

}  // namespace deflake::service
