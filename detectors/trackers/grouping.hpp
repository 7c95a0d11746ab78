#pragma once

#include "model/quarantine/quarantine.hpp"
#include "model/trackers/issue.hpp"
#include "model/trackers/outbox.hpp"

namespace deflake::detectors {

// Which entries get an issue, and which share one.

constexpr std::size_t most_tests_in_issue = 50;
constexpr std::size_t most_decisions_in_comment = 25;

struct IssuePolicy {
  bool opens_issues = true;
  std::string issues_url;  // An issue's page is this and its number.
};

// A decision that waits for the tracker, with its entry as it is now.
struct QueuedDecision {
  Task task;
  Decision decision;
  Quarantine quarantine;
};

// Whether the tracker has anything to do with this entry.
bool concerns_tracker(const Listing& listing, const IssuePolicy& policy);

// Tests with any of these in common share an issue. They are stored, as the names of the channel's notes.
std::set<std::string> grouping_keys(const QueuedDecision& queued);

// The first one's task, with the others for its issue, or for tests that are to share a new one with it.
std::vector<Task> choose_together(const std::vector<QueuedDecision>& due, const IssuePolicy& policy);

// Whether an issue with a key in common may take in these tests.
bool may_join(const IssueMemory& issue, const Claim& tests, TimePoint now);

}  // namespace deflake::detectors
