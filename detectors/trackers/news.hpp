#pragma once

#include "model/verdicts/commit_verdict.hpp"

namespace deflake::detectors {

// What is worth telling, and when.

constexpr bool lists_test(Action action) {
  return action == Action::disable || action == Action::widen || action == Action::reopen;
}

// Whether a tracker is to hear of it at all.
bool is_for_tracker(const Decision& decision);

// Whether it deserves a comment on this issue. `said` is what the issue has been told only once, and comes back with
// this decision taken into account. `mark` stands for the decision there.
bool is_news_for_issue(const Decision& decision, const std::string& mark, std::int64_t issue,
                       std::set<std::string>& said);

// A pull request gets its comment with its first failure.
bool has_news(const CommitVerdict& verdict);
// Anyone may send an untrusted run, with any number. `head` is the pull request's newest commit, if there is one.
bool speaks_for_pull(const CommitVerdict& verdict, const std::optional<std::string>& head);

// Events are sent as one when they have paused for the batch time, or gone on for six times as long.
bool is_burst_over(TimePoint first_event, TimePoint last_event, Duration batch, TimePoint now);
// A silent platform is told of again only once it has had a run since.
bool is_silence_news(TimePoint last_run, std::optional<TimePoint> last_told);

}  // namespace deflake::detectors
