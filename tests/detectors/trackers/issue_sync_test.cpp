#include "detectors/trackers/issue_sync.hpp"

#include <optional>
#include <string>
#include <vector>

#include "tests/detectors/trackers/claims.hpp"
#include "tests/support/catch.hpp"

namespace deflake::detectors::issue_sync_test {

const TrackerUser ada{"ada", true};
const TrackerUser eve{"eve", false};
const TrackerUser bot{"bot", true, true};

TEST_CASE("an issue names a test without its __main__") {
  CHECK(name_in_issues({.suite = "__main__.A", .name = "test_a"}) == NameInIssue{"test_a", "A"});
  CHECK(name_in_issues({.suite = "pkg.A", .name = "test_a"}) == NameInIssue{"test_a", "pkg.A"});
}

TEST_CASE("entries of one name are one line, with all their platforms") {
  struct Case {
    std::string first, second, expected;
  };
  for (const auto& [first, second, expected] : std::vector<Case>{
           {"a:linux", "b:mac", "a:linux b:mac"},
           {"a:linux", "a:mac", "a:linux,mac"},
           {"a:linux", "a", "a"},
           {"a:-linux,mac", "a:mac", "a:-linux"},
           {"a:mac", "a:-linux,mac", "a:-linux"},
           {"a:-linux,mac", "a:-mac,rocm", "a:-mac"},
       }) {
    CAPTURE(first, second);
    const auto entry = [](const std::string& line) {
      const auto [name, scope] = *claim_from(line).tests.begin();
      return Listing{.test = {.name = name.first}, .manual = scope};
    };
    CHECK(text_of(claim_of({entry(first), entry(second)})) == expected);
  }
}

TEST_CASE("an issue that entries already name can only add to them") {
  struct Case {
    std::string issue, listed, agreed;
  };
  // What is left out of the agreement then counts as an addition.
  for (const auto& [issue, listed, agreed] : std::vector<Case>{
           {"open a:linux", "a:linux,mac", "open a:linux"},
           {"open a:linux,mac", "a:linux", "open"},
           {"open a", "a:linux", "open"},
           {"open a", "a", "open a"},
           {"open a b", "a", "open a"},
           {"open a", "", "open a"},
           {"closed a b", "a", "closed a b"},
       }) {
    CAPTURE(issue, listed);
    CHECK(text_of(first_agreement(*state_from(issue), claim_from(listed))) == agreed);
  }
}

TEST_CASE("what differs from the agreement is a person's change, unless the bot proposed it") {
  struct Case {
    std::string agreed, proposed, issue;
    bool edited, closed_or_reopened;
  };
  for (const auto& [agreed, proposed, issue, edited, closed_or_reopened] : std::vector<Case>{
           {"none", "none", "open a", true, false},
           {"open a", "none", "open a", false, false},
           {"open a", "none", "open b", true, false},
           {"open a", "none", "closed a", false, true},
           {"closed a", "none", "open b", true, true},
           {"open a", "closed b", "closed b", false, false},
           {"open a", "closed b", "open a", false, false},
           {"open a", "open b", "closed b", false, true},
           {"open a", "closed a", "closed c", true, false},
       }) {
    CAPTURE(agreed, proposed, issue);
    const auto there = *state_from(issue);
    const auto changes =
        find_changes({.agreed = state_from(agreed), .proposed = state_from(proposed)}, there.open, {there.claim});
    CHECK(changes.is_edited() == edited);
    CHECK(changes.is_closed_or_reopened() == closed_or_reopened);
  }
}

TEST_CASE("text that cannot be read is an edit that claims nothing new") {
  const auto changes = find_changes({.agreed = state_from("open a")}, true, {std::nullopt, {"No title"}});
  CHECK(changes.is_edited());
  const auto accepted = accept_changes(changes, ada, {});
  CHECK(text_of(accepted.state) == "open a");
  CHECK(accepted.has_mistakes);
  CHECK(accepted.remarks == std::vector<std::string>{"No title"});

  const auto refused = accept_changes(changes, eve, {});
  CHECK_FALSE(refused.has_mistakes);
  CHECK(refused.remarks ==
        std::vector<std::string>{"'eve' has no write access here, so that changes nothing on the disable list"});
}

TEST_CASE("only the changes of those who may write count") {
  struct Case {
    std::string agreed, issue;
    TrackerUser editor, closer;
    std::string state, by;
    std::size_t refusals;
  };
  for (const auto& [agreed, issue, editor, closer, state, by, refusals] : std::vector<Case>{
           {"none", "open a", ada, {}, "open a", "ada", 0},
           {"none", "open a", bot, {}, "open a", "bot", 0},
           {"none", "open a", eve, {}, "none", "", 1},
           {"none", "open", ada, {}, "none", "ada", 0},
           {"open a", "open a", eve, eve, "open a", "", 0},
           {"open a", "open b", ada, {}, "open b", "ada", 0},
           {"open a", "open b", bot, {}, "open b", "someone with write access", 0},
           {"open a", "open b", eve, {}, "open a", "", 1},
           {"open a", "closed a", {}, ada, "closed a", "ada", 0},
           {"open a", "closed a", {}, eve, "open a", "", 1},
           {"closed a", "open b", ada, eve, "closed b", "ada", 1},
           {"closed a", "open b", eve, ada, "open a", "ada", 1},
           {"closed a", "open b", eve, eve, "closed a", "", 2},
       }) {
    CAPTURE(agreed, issue, editor.name, closer.name);
    const auto there = *state_from(issue);
    const auto changes = find_changes({.agreed = state_from(agreed)}, there.open, {there.claim});
    const auto accepted = accept_changes(changes, editor, closer);
    CHECK(text_of(accepted.state) == state);
    CHECK(accepted.by == by);
    CHECK(accepted.remarks.size() == refusals);
  }
}

TEST_CASE("the list gets an edit for each test whose line has changed") {
  struct Case {
    std::string before, after, listed;
    bool has_mistakes;
    std::string edits;
  };
  for (const auto& [before, after, listed, has_mistakes, edits] : std::vector<Case>{
           {"open a b:mac", "open a b:rocm", "", false, "b:mac>b:rocm;"},
           {"open a", "open b", "", false, "a>;>b;"},
           {"open a", "open b", "", true, "a> only adds;>b only adds;"},
           {"closed a", "open a", "", false, ">a;"},
           {"closed a", "closed b", "c", false, ""},
           {"open a", "closed a", "a", true, "a>;"},
           {"open a", "closed a", "a b", false, "a>;>;"},  // The issue does not show b yet.
           {"open a", "open a", "a b", false, ""},
       }) {
    CAPTURE(before, after, listed);
    std::string text;
    for (const auto& edit : edits_between(*state_from(before), *state_from(after), claim_from(listed), has_mistakes)) {
      const auto line = [&](const auto& scope) { return scope ? text_of(Claim{{{edit.name, *scope}}}) : ""; };
      text += line(edit.before) + ">" + line(edit.after) + (edit.only_adds ? " only adds;" : ";");
    }
    CHECK(text == edits);
  }
}

TEST_CASE("a remark is owed once, and at most twenty at a time") {
  using Remarks = std::vector<std::string>;
  CHECK(remarks_owed({"a"}, {"b", "a", "b"}, false) == Remarks{"a", "b"});
  CHECK(remarks_owed({}, {}, false).empty());
  CHECK(remarks_owed({}, {}, true) == Remarks{"This has taken effect. Close the issue to undo it"});
  CHECK(remarks_owed({}, {"a"}, true) == Remarks{"a"});
  CHECK(remarks_owed(Remarks(19, "a"), {"b", "c"}, false).back() == "b");
}

TEST_CASE("an issue is made to say what the list says") {
  struct Case {
    std::string agreed;
    std::optional<std::string> text;
    std::string listed;
    bool has_mistakes;
    std::string wanted;
    bool rewrite;
  };
  for (const auto& [agreed, text, listed, has_mistakes, wanted, rewrite] : std::vector<Case>{
           {"open a", "a", "a", false, "open a", false},
           {"open a", "a", "a", true, "open a", true},
           {"open a", "a", "a:mac b", false, "open a:mac b", true},
           {"open a", "b", "a", false, "open a", true},  // An edit that did not count is undone.
           {"open a", "a", "", false, "closed a", false},
           {"closed a", "a", "a", false, "open a", false},
           {"open a", std::nullopt, "a b", true, "open a", false},
       }) {
    CAPTURE(agreed, listed, has_mistakes);
    const auto claim = text ? std::optional{claim_from(*text)} : std::nullopt;
    const auto issue = wanted_issue(*state_from(agreed), claim, claim_from(listed), has_mistakes);
    CHECK(text_of(issue.state) == wanted);
    CHECK(issue.rewrite == rewrite);
  }
}

TEST_CASE("an issue about a job stays open without any entry") {
  const IssueState job{true, {.job = "pull / linux"}};
  CHECK(wanted_issue(job, job.claim, {}, false).state == job);
}

}  // namespace deflake::detectors::issue_sync_test
