#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/quarantine/listing.hpp"
#include "model/runs/test.hpp"
#include "model/trackers/job_issue.hpp"

namespace deflake::bot {

// The part of an issue that machines read. docs/issues.md has its grammar.

// A test's name, and its suite less any "__main__.".
using TestName = std::pair<std::string, std::string>;
TestName name_in_issues(const Test& test);

// What an issue says.
struct Claim {
  std::map<TestName, ManualListing> tests;
  std::string job;  // Where it is about a job, and not about tests.
  JobState job_state = JobState::unstable;

  friend bool operator==(const Claim&, const Claim&) = default;
};

struct Reading {
  std::optional<Claim> claim;  // Nullopt where nothing can be made of it.
  // A sentence for each part that was left out. A test with no platform that could be read is left out whole.
  std::vector<std::string> mistakes;
};

// Whether it begins as ours do.
bool is_our_title(std::string_view title);

// `platforms` maps each word that may stand for a platform to that platform.
Reading read_issue(std::string_view title, std::string_view body, const std::map<std::string, std::string>& platforms);

struct IssueText {
  std::string title;
  std::string body;
};

// Makes an issue, which may be blank, say this of its tests. The rest of its body stays. `subject` is for the title
// of one about several tests.
IssueText write_issue(const IssueText& was, const Claim& claim, std::string_view subject = "");

// As a Platforms line has them.
std::string platforms_text(const ManualListing& scope);

}  // namespace deflake::bot
