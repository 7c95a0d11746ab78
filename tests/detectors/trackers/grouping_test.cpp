#include "detectors/trackers/grouping.hpp"

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors::grouping_test {

using namespace std::chrono_literals;
using Ids = std::vector<std::int64_t>;

const IssuePolicy policy{true, "https://forge.example/issues/"};

struct Entry {
  std::int64_t id;
  std::string file;
  std::int64_t signature = 0;  // Of an error that it had in `run`.
  std::int64_t run = 0;
  std::optional<std::int64_t> issue;
  Match match = Match::exact;
};

// The entries of the tasks that are chosen.
Ids chosen_among(const std::vector<Entry>& entries) {
  std::vector<QueuedDecision> due;
  for (const auto& [id, file, signature, run, issue, match] : entries) {
    auto& queued = due.emplace_back();
    queued.task.subject = id;
    queued.decision.evidence = {{"message", signature == 0 ? "" : "boom"}, {"runs", Ids{run}}};
    queued.quarantine.signatures = {SignatureId{signature}};
    queued.quarantine.listing = {.id = QuarantineId{id},
                                 .match = match,
                                 .test = {.name = std::to_string(id), .file = file},
                                 .automatic = {"linux"},
                                 .issue = issue};
  }
  Ids ids;
  for (const auto& task : choose_together(due, policy)) ids.push_back(task.subject);
  return ids;
}

TEST_CASE("the tracker has to do with open entries of one test, and with those that have its issues") {
  struct Case {
    const char* what;
    Listing listing;
    bool opens_issues, concerns;
  };
  const Platforms on{"linux"};
  for (const auto& [what, listing, opens_issues, concerns] : std::vector<Case>{
           {"open", {.automatic = on}, true, true},
           {"open, where it opens no issues", {.automatic = on}, false, false},
           {"closed", {}, true, false},
           {"a pattern", {.match = Match::pattern, .automatic = on}, true, true},
           {"the longest name", {.test = {.name = std::string(6000, 'x')}, .automatic = on}, true, true},
           {"too long a name", {.test = {.name = std::string(6001, 'x')}, .automatic = on}, true, false},
           {"closed, with a number", {.issue = 7}, false, true},
           {"its own issue", {.issue = 7, .issue_url = "https://FORGE.example/issues/7"}, true, true},
           {"another tracker's", {.issue = 7, .issue_url = "https://other.example/issues/7"}, true, false},
           {"a link alone", {.automatic = on, .issue_url = "https://other.example/7"}, true, false},
       }) {
    CAPTURE(what);
    CHECK(concerns_tracker(listing, {opens_issues, policy.issues_url}) == concerns);
  }
}

TEST_CASE("tests share an issue when they are in one file, or had one error in the same run") {
  struct Case {
    const char* what;
    std::vector<Entry> due;
    Ids chosen;
  };
  for (const auto& [what, due, chosen] : std::vector<Case>{
           {"one file", {{1, "a.py"}, {2, "b.py"}, {3, "a.py"}}, {1, 3}},
           {"no file and no message", {{1, ""}, {2, ""}}, {1}},
           {"one entry", {{1, ""}, {2, ""}, {1, ""}}, {1, 1}},
           {"one error in one run", {{1, "", 5, 9}, {2, "", 5, 9}}, {1, 2}},
           {"one error in two runs", {{1, "", 5, 9}, {2, "", 5, 8}}, {1}},
           {"two errors in one run", {{1, "", 5, 9}, {2, "", 6, 9}}, {1}},
           {"one has an issue", {{1, "a.py"}, {2, "a.py", 0, 0, 7}}, {1}},
           {"one issue", {{1, "a.py", 0, 0, 7}, {2, "b.py", 0, 0, 7}, {3, "a.py", 0, 0, 8}}, {1, 2}},
           {"a pattern stands alone", {{1, "a", 0, 0, {}, Match::pattern}, {2, "a"}}, {1}},
       }) {
    CAPTURE(what);
    CHECK(chosen_among(due) == chosen);
  }
}

TEST_CASE("an issue takes 50 tests, and a comment 25 decisions") {
  std::vector<Entry> due;
  for (std::int64_t id = 1; id <= 51; ++id) due.push_back({id, "a.py"});
  CHECK(chosen_among(due).size() == 50);
  for (auto& entry : due) entry.issue = 7;
  CHECK(chosen_among(due).size() == 25);
}

TEST_CASE("the bot's open issues take in more tests, but one about a single test only on its first day") {
  struct Case {
    int tests;
    bool open;
    std::optional<Duration> age;  // Nullopt where a person opened it.
    bool may;
  };
  const TimePoint now{1000h};
  for (const auto& [tests, open, age, may] : std::vector<Case>{
           {1, true, 24h, true},
           {1, true, 24h + 1ms, false},
           {2, true, 500h, true},
           {49, true, 1h, true},
           {50, true, 1h, false},
           {2, false, 1h, false},
           {2, true, std::nullopt, false},
       }) {
    CAPTURE(tests, open, age.value_or(0ms).count());
    IssueMemory issue{.agreed = IssueState{open}, .opened = age ? std::optional{now - *age} : std::nullopt};
    for (int test = 0; test < tests; ++test) issue.agreed->claim.tests[{std::to_string(test), ""}] = {};
    Claim another;
    another.tests[{"another", ""}] = {};
    CHECK(may_join(issue, another, now) == may);
  }
}

}  // namespace deflake::detectors::grouping_test
