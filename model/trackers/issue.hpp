#pragma once

#include <map>
#include <utility>

#include "model/quarantine/listing.hpp"
#include "model/trackers/job_issue.hpp"

namespace deflake {

// A test's name, and its suite less any "__main__.".
using NameInIssue = std::pair<std::string, std::string>;

// What an issue says.
struct Claim {
  std::map<NameInIssue, ManualListing> tests;
  std::string job;  // Where it is about a job, and not about tests.
  JobState job_state = JobState::unstable;

  friend bool operator==(const Claim&, const Claim&) = default;
};

struct IssueReading {
  std::optional<Claim> claim;  // Nullopt where nothing can be made of it.
  // A sentence for each part that was left out. A test with no platform that could be read is left out whole.
  std::vector<std::string> mistakes;
};

struct IssueState {
  bool open = false;
  Claim claim;

  friend bool operator==(const IssueState&, const IssueState&) = default;
};

// What came of a merge that closed an issue.
struct MergeClaim {
  struct Entry {
    std::string name;
    Platforms platforms;  // Empty for all.
    bool by_hand = false;
  };
  std::vector<Entry> proved;    // They are released there.
  std::vector<Entry> unproved;  // They stay listed there.
};

// What the bot remembers of an issue.
struct IssueMemory {
  std::string seen;                    // A digest of it as it was last dealt with.
  std::optional<IssueState> agreed;    // What it and the list last both said. Nullopt while it has no say.
  std::optional<IssueState> proposed;  // A change of ours that may have been made.
  std::optional<TimePoint> opened;     // Where the bot opened it.
  std::string replied;                 // The mark of the last reply.
  std::vector<std::string> owed;       // Remarks that are still to be made.
  std::set<std::string> said;          // What is said only once.
};

}  // namespace deflake
