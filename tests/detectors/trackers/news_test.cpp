#include "detectors/trackers/news.hpp"

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors::news_test {

using namespace std::chrono_literals;

TEST_CASE("a tracker hears of what happens to entries, but not of holds") {
  using enum Action;
  for (const auto action : {disable, widen, enable, reopen, broken, ignored, merge})
    CHECK(is_for_tracker({.action = action, .quarantine = 1_entry}));
  for (const auto action : {held, reject}) CHECK_FALSE(is_for_tracker({.action = action, .quarantine = 1_entry}));
  CHECK_FALSE(is_for_tracker({.action = broken}));
}

TEST_CASE("an issue is told each thing once") {
  using enum Action;
  struct Step {
    const char* what;
    Action action;
    Evidence evidence;
    QuarantineId entry;
    bool is_news;
  };
  std::set<std::string> said;
  for (const auto& [what, action, evidence, entry, is_news] : std::vector<Step>{
           {"a breakage", broken, {{"first_bad", "abc"}}, 1_entry, true},
           {"the same breakage", broken, {{"first_bad", "abc"}}, 1_entry, false},
           {"another breakage", broken, {{"first_bad", "def"}}, 1_entry, true},
           {"run despite the list", ignored, {}, 1_entry, true},
           {"the same", ignored, {}, 1_entry, false},
           {"the same for another entry", ignored, {}, 11_entry, true},
           {"a reopening", reopen, {}, 1_entry, true},
           {"is a fresh start", ignored, {}, 1_entry, true},
           {"but only for its entry", ignored, {}, 11_entry, false},
           {"what this issue caused", enable, {{"issue", std::int64_t{7}}}, 1_entry, false},
           {"what another caused", enable, {{"issue", std::int64_t{8}}}, 1_entry, true},
       }) {
    CAPTURE(what);
    CHECK(is_news_for_issue({.action = action, .evidence = evidence, .quarantine = entry}, "mark", 7, said) == is_news);
  }
  said.insert("mark");  // Its body has told of this one.
  CHECK_FALSE(is_news_for_issue({.action = disable}, "mark", 7, said));
}

TEST_CASE("a pull request has news with its first failure or problem") {
  CommitVerdict verdict;
  auto& job = verdict.jobs.emplace_back();
  CHECK_FALSE(has_news(verdict));
  job.problems = {"It crashed"};
  CHECK(has_news(verdict));
  job.problems.clear();
  job.failures.emplace_back();
  CHECK(has_news(verdict));
}

TEST_CASE("untrusted runs speak for a pull request only if they name its head") {
  CHECK(speaks_for_pull({.head = "abc", .trusted = true}, "def"));
  CHECK(speaks_for_pull({.head = "abc", .trusted = false}, "ABC"));
  CHECK_FALSE(speaks_for_pull({.head = "abc", .trusted = false}, "def"));
  CHECK_FALSE(speaks_for_pull({.head = "abc", .trusted = true}, std::nullopt));
}

TEST_CASE("a burst is over after a pause of the batch time, or after six times as long") {
  const TimePoint now{1000h};
  CHECK_FALSE(is_burst_over(now - 59s, now - 9s, 10s, now));
  CHECK(is_burst_over(now - 59s, now - 10s, 10s, now));
  CHECK(is_burst_over(now - 60s, now, 10s, now));
}

TEST_CASE("a silence is news again only after another run") {
  const TimePoint told{1000h};
  CHECK(is_silence_news(told, std::nullopt));
  CHECK_FALSE(is_silence_news(told, told));
  CHECK(is_silence_news(told + 1s, told));
}

}  // namespace deflake::detectors::news_test
