#pragma once

#include "model/insights/history.hpp"
#include "model/quarantine/listing.hpp"
#include "model/verdicts/commit_verdict.hpp"

namespace deflake::bot {

// What the bot writes for people, in Markdown. Other people's text goes only inside code, where it can neither
// mention anyone nor refer to an issue.

// A last line that no one sees, by which the bot knows its own writing again.
std::string with_marks(const std::string& text, const std::vector<std::string>& marks);
bool has_mark(std::string_view text, std::string_view mark);
bool has_any_mark(std::string_view text);

// A sentence that may quote such text.
std::string prose(std::string_view sentence);

// A listed test with what is known of it. Without an id, it has no history.
struct ListedTest {
  Listing listing;
  Owners owners;
  TestHistory history;
};

// `pages` is the address of the project's pages, here and below.
std::string issue_body(std::span<const ListedTest> tests, const std::string& pages);

// `history` gives the examples for a decision that lists the test.
std::string decision_comment(const Decision& decision, const TestHistory& history, bool names_test,
                             const std::string& pages);

// Tells of the diagnosis in its history.
std::string diagnosis_comment(const ListedTest& listed, bool names_test);

// Empty where none of them can be mentioned.
std::string owners_comment(const Owners& owners);

// That of just this push.
std::string page_of(const CommitVerdict& verdict, const std::string& pages);
// For a pull request's comment and a check's summary. `url` has the whole verdict.
std::string verdict_text(const CommitVerdict& verdict, const std::string& url, const std::string& pages);

}  // namespace deflake::bot
