#pragma once

#include "model/trackers/issue.hpp"

namespace deflake::detectors {

// How an issue and the list stay in step. An issue is compared with what was last agreed: what differs there is a
// person's change, and goes to the list if they may write. Then the issue is made to say what the list says.
// `listed` is always the claim of the open entries that name the issue.

// A pattern has its globs there, as in: test_* (pattern: Net* in tests/*.py).
NameInIssue name_in_issues(const Test& test, Match match = Match::exact);
std::optional<TestPattern> pattern_named(const NameInIssue& name);
// What an issue would say of these open entries.
Claim claim_of(const std::vector<Listing>& entries);

// Where entries name an issue that is seen for the first time, no difference is anyone's edit: the list stands, and
// the issue can only add to it.
IssueState first_agreement(IssueState issue, const Claim& listed);

struct IssueChanges {
  bool is_new = false;
  IssueState agreed;  // With as much of our own proposal as has come true.
  IssueState issue;
  std::vector<std::string> mistakes;

  bool is_edited() const { return is_new || issue.claim != agreed.claim || !mistakes.empty(); }
  bool is_closed_or_reopened() const { return !is_new && issue.open != agreed.open; }
};
IssueChanges find_changes(const IssueMemory& memory, bool open, const IssueReading& reading);

struct TrackerUser {
  std::string name;
  bool may_write = false;
  bool stands_in = false;  // The bot as the author, where the editor is unknown.
};

// Whether the merge of something that refers to an issue is what closed it. A close that follows a reopening since the
// merge is a person's.
bool is_close_by_merge(TimePoint merged, TimePoint closed, TimePoint changed_before);

// Tells the issue what a merge that closed it has proved, and why it stays open.
std::vector<std::string> remarks_on(const MergeClaim& claim);

struct AcceptedChanges {
  std::optional<IssueState> state;  // Nullopt where a new issue gets no say.
  std::string by;
  bool has_mistakes = false;  // In an edit that counts.
  std::vector<std::string> remarks;
};
// `editor` matters only where it is edited, and `closer` only where it is closed or reopened.
AcceptedChanges accept_changes(const IssueChanges& changes, const TrackerUser& editor, const TrackerUser& closer);

// How a person changed what an issue says of one test. Nullopt is "not disabled".
struct ClaimEdit {
  NameInIssue name;
  std::optional<ManualListing> before;
  std::optional<ManualListing> after;
  bool only_adds = false;  // Some of it could not be read, so nothing is taken off the list.
};
// What the list must do for an issue that goes from one state to another.
std::vector<ClaimEdit> edits_between(const IssueState& before, const IssueState& after, const Claim& listed,
                                     bool has_mistakes);

// What is still to be said on an issue, once these remarks are added. `took_effect` is for a new issue that got a say.
std::vector<std::string> remarks_owed(std::vector<std::string> owed, std::vector<std::string> remarks,
                                      bool took_effect);

struct WantedIssue {
  IssueState state;
  bool rewrite = false;  // Its text must change to say so.
};
// What an issue is to become once the list has taken its changes. `claim` is what its text says.
WantedIssue wanted_issue(const IssueState& agreed, const std::optional<Claim>& claim, const Claim& listed,
                         bool has_mistakes);

}  // namespace deflake::detectors
