#pragma once

#include "model/trackers/issue.hpp"

namespace deflake::bot {

// The part of an issue that machines read. docs/issues.md has its grammar.

// Whether it begins as ours do.
bool is_our_title(std::string_view title);

// `platforms` maps each word that may stand for a platform to that platform.
IssueReading read_issue(std::string_view title, std::string_view body,
                        const std::map<std::string, std::string>& platforms);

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
