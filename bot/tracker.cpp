#include "bot/decision_work.hpp"
#include "bot/issue_memory.hpp"
#include "bot/issue_text.hpp"
#include "bot/wording.hpp"
#include "detectors/trackers/news.hpp"
#include "service/insights/history.hpp"
#include "service/verdicts/commits.hpp"

namespace deflake::bot {
namespace {

using std::chrono::minutes;

// Runs that are of no pull request need no record of having been seen, until there are many.
constexpr std::int64_t runs_to_skip = 1000;
constexpr std::int64_t polls_between_job_checks = 15;

class Tracker final : public Worker {
 public:
  Tracker(const ProjectContext& context, const TrackerConfig& config, Sender& its_sender)
      : Worker{context, its_sender, tracker_channel, to_lower(config.policy.issues_url), true},
        config_{config},
        forge_{config.kind->connect(config, its_sender)} {}

  // Only an issue shows that the bot may write one.
  TestMessage send_test_message(Sender& own, const std::string& by) const override {
    const auto forge = config_.kind->connect(config_, own);
    const auto body = fmt::format("{} sent this from {}/integrations, to see that deflake can open and close an issue.",
                                  markdown_code(by), project.pages);
    const auto issue = forge->create("A test of deflake's bot", body, {});
    auto closed = issue;
    closed.open = false;
    forge->update(issue, closed);
    return {true, fmt::format("{} opened and closed {}", issue.author, tracked_.link_to(issue.number).url)};
  }

 private:
  void plan(Channel& channel, OutboxChange& change, TimePoint now) override {
    const auto news = outbox.news(channel, true);
    std::vector<DecisionId> ids;
    for (const auto& decision : news.decisions) {
      channel.last_decision = decision.id;
      if (detectors::is_for_tracker(decision)) ids.push_back(decision.id);
    }
    for (const auto& [decision, quarantine] : outbox.decisions(ids)) {
      if (detectors::concerns_tracker(quarantine.listing, config_.policy))
        change.added.push_back(
            {TaskKind::decision, decision.id.value, "", now, now + delay_of(decision, quarantine.listing)});
    }
    if (!news.pulls.empty() || news.last_run.value - channel.last_run.value > runs_to_skip)
      channel.last_run = news.last_run;
    for (const auto number : news.pulls) {
      if (config_.comments_on_pulls) change.added.push_back({TaskKind::pull, number, "", now, now + config_.batch});
    }
  }

  // The decision that logs a diagnosis opens the issue sooner.
  Duration delay_of(const Decision& decision, const Listing& listing) const {
    const bool may_wait = config_.wait_for_cause > config_.batch && detectors::lists_test(decision.action) &&
                          !listing.issue && listing.origin == Origin::automatic;
    return may_wait && service::get_test(project.service, project.call(), listing.test.id).value().diagnoses.empty()
               ? config_.wait_for_cause
               : config_.batch;
  }

  // Polls, for webhooks can be lost. Once a day it reads all open issues, in case a page shifted under it.
  bool look_around(TimePoint now) override {
    if (now < next_poll_) return false;
    next_poll_ = now + config_.poll;
    const auto since = parse_time(outbox.note("polled"));
    OutboxChange change;
    const auto note_issue = [&](const Issue& issue) {
      const auto memory = recall(outbox, issue.number);
      if ((memory.agreed || is_our_title(issue.title)) && memory.seen != version_of(issue))
        change.added.push_back({TaskKind::issue, issue.number, "", now, now + config_.batch});
    };
    if (polls_++ % polls_between_job_checks == 0) check_jobs(change, now);
    const bool sweeps = now >= next_sweep_;
    auto poll = sweeps ? forge_->issues(std::nullopt, "", note_issue) : Poll{};
    if (since) {
      poll = forge_->issues(since, tag_, note_issue);
    } else {
      poll.tag.clear();
    }
    // The address stays the same for a while, so that an unchanged answer costs none of the rate limit.
    const auto time = poll.time.value_or(now) - minutes{2};
    if (poll.changed && (!since || time - *since > minutes{10})) change.notes["polled"] = format_time(time);
    if (!change.added.empty() || !change.notes.empty()) outbox.change(change);
    tag_ = change.notes.empty() ? poll.tag : "";
    if (sweeps) next_sweep_ = now + std::chrono::days{1};
    next_poll_ = wall_clock() + config_.poll;
    return true;
  }

  // No list shows that an issue was deleted, and one about a job must not outlive that.
  void check_jobs(OutboxChange& change, TimePoint now) const {
    for (const auto state : {JobState::unstable, JobState::disabled}) {
      for (const auto& job : service::list_job_issues(project.service, project.call(), state)) {
        if (job.url != tracked_.link_to(job.number).url)
          service::set_job_issue(project.service, project.call(), job.number, std::nullopt);
        change.added.push_back({TaskKind::issue, job.number, "", now});
      }
    }
  }

  std::vector<Task> choose(const std::vector<Task>& due) override {
    if (due.front().kind != TaskKind::decision) return {due.front()};
    auto tasks = due;
    std::erase_if(tasks, [](const Task& task) { return task.kind != TaskKind::decision; });
    return detectors::choose_together(load_decisions(outbox, tasks), config_.policy);
  }

  void perform(const std::vector<Task>& tasks) override {
    const auto& task = tasks.front();
    if (task.kind == TaskKind::decision) carry_decisions(tracked_, tasks);
    if (task.kind == TaskKind::issue) sync_issue(tracked_, task.subject);
    if (task.kind == TaskKind::pull) comment_on_pull(task.subject);
  }

  void comment_on_pull(std::int64_t number) {
    const auto verdict = service::judge_pull_request(project.service, project.call(), number, "", {});
    const auto note = fmt::format("pull/{}", number);
    const auto known = outbox.note(note);
    if (!verdict || (known.empty() && !detectors::has_news(*verdict))) return;
    if (!detectors::speaks_for_pull(*verdict, forge_->head_of(number))) return;

    const Thread thread{Thread::Kind::pull, number};
    const auto mark = "pull/" + project.name;
    const auto body = with_marks(pull_comment(*verdict, project.pages), {mark});
    if (const auto id = parse_integer(known); id && forge_->edit_comment(thread, *id, body)) return;
    outbox.change({.notes = {{note, "unknown"}}});
    const auto comments = forge_->own_comments(thread);
    const auto own =
        std::ranges::find_if(comments, [&](const Comment& comment) { return has_mark(comment.body, mark); });
    const auto id =
        own != comments.end() && forge_->edit_comment(thread, own->id, body) ? own->id : forge_->comment(thread, body);
    outbox.change({.notes = {{note, std::to_string(id)}}});
  }

  const TrackerConfig& config_;
  std::unique_ptr<Forge> forge_;
  const TrackedProject tracked_{project, outbox, config_, *forge_};
  TimePoint next_poll_;
  TimePoint next_sweep_;
  std::string tag_;
  std::int64_t polls_ = 0;
};

}  // namespace

std::unique_ptr<Worker> make_tracker(const ProjectContext& project, const TrackerConfig& config, Sender& sender) {
  return std::make_unique<Tracker>(project, config, sender);
}

Result<void> take_webhook(const service::Outbox& outbox, const TrackerConfig& config, const HttpHeaders& headers,
                          const std::string& body, TimePoint now) {
  const auto event = config.kind->read_webhook(config, headers, body);
  if (!event) return fail(event.error());
  if (!*event) return {};
  const auto& [issue, editor] = **event;
  if (!is_our_title(issue.title) && !is_remembered(outbox, issue.number)) return {};
  OutboxChange change{.added = {{TaskKind::issue, issue.number, "", now}}};
  if (editor) change.notes.insert(editor_note(issue, *editor));
  outbox.change(change);
  return {};
}

}  // namespace deflake::bot
