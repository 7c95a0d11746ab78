#pragma once

#include <deque>

#include "bot/issue_sync.hpp"

namespace deflake::bot {

// Finds the statuses and the comments of pull requests that must change. A verdict also changes without a run of its
// own: with the list, the settings, a waiver, a voided run, or what trunk has shown since. So recent ones are judged
// anew at each poll, and all that are open now and then.
class CodeWatch {
 public:
  explicit CodeWatch(const TrackedProject& project) : project_{project} {}

  // `followed` is the last decision before the news. It sends no request.
  void plan(const service::Outbox::News& news, DecisionId followed, OutboxChange& change, TimePoint now);
  // Returns whether it was time to.
  bool poll(TimePoint now);

 private:
  void suspect(const PushedCommit& pushed);
  void suspect(const std::vector<Run>& pushes);
  bool is_newly_stale(const PushedCommit& pushed);

  const TrackedProject& project_;
  std::deque<PushedCommit> suspects_;  // Without a commit, only the pull request's comment is.
  std::map<std::pair<std::string, std::optional<std::int64_t>>, std::string> queued_;
  std::map<std::string, std::int64_t> tries_;  // By pipeline.
  TimePoint next_poll_;
  std::int64_t polls_to_sweep_ = 0;
};

}  // namespace deflake::bot
