#include "bot/code_watch.hpp"

#include "bot/pull_comments.hpp"
#include "bot/statuses.hpp"
#include "detectors/trackers/commit_status.hpp"

namespace deflake::bot {
namespace {

constexpr std::int64_t polls_between_sweeps = 15;
constexpr std::int64_t runs_of_poll = 200;
constexpr std::int64_t runs_of_sweep = 5000;
constexpr std::int64_t tries_for_pipeline = 3;
constexpr Duration time_to_judge{100};  // At a time, since tasks wait meanwhile.

}  // namespace

void CodeWatch::suspect(const PushedCommit& pushed) {
  if (std::ranges::find(suspects_, pushed) == suspects_.end()) suspects_.push_back(pushed);
}

void CodeWatch::suspect(const std::vector<Run>& pushes) {
  for (const auto& run : pushes) {
    if (project_.config.comments_on_pulls && run.change.pr) suspect({"", run.change.pr});
    const PushedCommit pushed{run.push(), run.change.pr};
    if (project_.config.posts_statuses && has_status(project_, pushed)) suspect(pushed);
  }
}

void CodeWatch::plan(const service::Outbox::News& news, DecisionId followed, OutboxChange& change, TimePoint now) {
  const auto& config = project_.config;
  const auto add_comment = [&](std::int64_t pull) {
    change.added.push_back({TaskKind::pull, pull, "", now, now + config.batch});
  };
  for (const auto& run : news.pushes) {
    if (config.comments_on_pulls && run.change.pr) add_comment(*run.change.pr);
    if (config.posts_statuses && detectors::asks_for_status(run))
      change.added.push_back(status_task({run.push(), run.change.pr}, now, config.batch / 5));
  }
  if (!news.decisions.empty()) {
    const bool has_voided = std::ranges::count(news.decisions, Action::void_runs, &Decision::action) > 0;
    const auto pushes = project_.outbox.recent_pushes(runs_of_poll, has_voided ? followed : DecisionId::highest());
    suspect(pushes);
    // A success must not outlive its runs, even if the server stops now.
    for (const auto& run : pushes) {
      const PushedCommit pushed{run.push(), run.change.pr};
      if (has_voided && has_status(project_, pushed)) change.added.push_back(status_task(pushed, now));
    }
    if (std::ranges::count(news.decisions, Action::waive, &Decision::action) > 0) polls_to_sweep_ = 0, next_poll_ = {};
  }
  for (; !suspects_.empty() && wall_clock() < now + time_to_judge; suspects_.pop_front()) {
    const auto& pushed = suspects_.front();
    if (is_newly_stale(pushed))
      pushed.commit.empty() ? add_comment(*pushed.pr) : change.added.push_back(status_task(pushed, now));
  }
}

// One task is enough for each change, however long it has to wait.
bool CodeWatch::is_newly_stale(const PushedCommit& pushed) {
  const std::pair key{pushed.commit, pushed.pr};
  const auto digest =
      pushed.commit.empty() ? change_of_comment(project_, *pushed.pr) : change_of_status(project_, pushed);
  if (!digest) return queued_.erase(key), false;
  return std::exchange(queued_[key], *digest) != *digest;
}

bool CodeWatch::poll(TimePoint now) {
  if (now < next_poll_) return false;
  next_poll_ = now + project_.config.poll;
  const bool sweeps = polls_to_sweep_-- <= 0;
  if (sweeps) polls_to_sweep_ = polls_between_sweeps, queued_.clear(), tries_.clear();
  if (project_.config.posts_statuses) {
    OutboxChange change;
    for (const auto& [head, pipeline] : project_.forge.code_host()->open_pulls(sweeps)) {
      if (head.commit.empty()) continue;
      suspect(head);
      if (project_.config.comments_on_pulls) suspect({"", head.pr});
      // It may take the forge a moment to make a pipeline the pull request's, and it may never.
      if (!pipeline.empty() && !has_status(project_, StatusPlace{head.commit, pipeline}) &&
          ++tries_[pipeline] <= tries_for_pipeline)
        change.added.push_back(status_task(head, now));
    }
    if (!change.added.empty()) project_.outbox.change(change);
  }
  suspect(project_.outbox.recent_pushes(sweeps ? runs_of_sweep : runs_of_poll));
  next_poll_ = wall_clock() + project_.config.poll;
  return project_.config.posts_statuses;
}

}  // namespace deflake::bot
