#include "bot/code_watch.hpp"
#include "bot/decision_work.hpp"
#include "bot/issue_memory.hpp"
#include "bot/issue_text.hpp"
#include "bot/owner_work.hpp"
#include "bot/pull_comments.hpp"
#include "bot/statuses.hpp"
#include "bot/wording.hpp"
#include "detectors/trackers/news.hpp"
#include "service/insights/history.hpp"

namespace deflake::bot {
namespace {

using std::chrono::minutes;

// Runs that give no task need no record of having been seen, until there are many.
constexpr std::int64_t runs_to_skip = 1000;
constexpr std::int64_t polls_between_job_checks = 15;

class Tracker final : public Worker {
 public:
  Tracker(const ProjectContext& context, const TrackerConfig& config, Sender& its_sender)
      : Worker{context, its_sender, config.has_issues ? tracker_channel : code_channel,
               to_lower(config.policy.issues_url), config.has_issues},
        config_{config},
        forge_{config.kind->connect(config, its_sender)},
        is_settled_{!outbox.note("settled").empty()} {
    forge_->writes = saved_writes_ = recall_writes(outbox);
  }

  // Only an issue shows that the bot may write one.
  TestMessage send_test_message(Sender& own, const std::string& by) const override {
    const auto forge = config_.kind->connect(config_, own);
    forge->repository_id();
    if (!config_.has_issues)
      return {true,
              fmt::format("{} sees {}", forge->login(),
                          count_of(std::ssize(forge->code_host()->open_pulls(false)), "recent open pull request"))};
    const auto body = fmt::format("{} sent this from {}/integrations, to see that deflake can open and close an issue.",
                                  markdown_code(by), project.pages);
    const auto issue = forge->create("A test of deflake's bot", body, {});
    auto closed = issue;
    closed.open = false;
    forge->update(issue, closed);
    return {true, fmt::format("{} opened and closed {}", forge->shown_name(issue.author),
                              tracked_.link_to(issue.number).url)};
  }

 private:
  void plan(Channel& channel, OutboxChange& change, TimePoint now) override {
    if (forge_->writes != saved_writes_) change.notes.insert(writes_note(saved_writes_ = forge_->writes));
    if (!is_settled_) return;  // The entries may still have their issues under the repository's former name.
    const auto news = outbox.news(channel, watches_code());
    if (watches_code()) code_.plan(news, channel.last_decision, change, now);
    if (!change.added.empty() || news.last_run.value - channel.last_run.value > runs_to_skip)
      channel.last_run = news.last_run;
    std::vector<DecisionId> ids;
    for (const auto& decision : news.decisions) {
      channel.last_decision = decision.id;
      if (config_.has_issues && detectors::is_for_tracker(decision)) ids.push_back(decision.id);
    }
    for (const auto& [decision, quarantine] : outbox.decisions(ids)) {
      if (!quarantine.from_settings && detectors::concerns_tracker(quarantine.listing, config_.policy))
        change.added.push_back(
            {TaskKind::decision, decision.id.value, "", now, now + delay_of(decision, quarantine.listing)});
    }
  }

  bool watches_code() const { return config_.comments_on_pulls || config_.posts_statuses; }

  // The decision that logs a diagnosis opens the issue sooner.
  Duration delay_of(const Decision& decision, const Listing& listing) const {
    const bool may_wait = config_.wait_for_cause > config_.batch && detectors::lists_test(decision.action) &&
                          !listing.issue && listing.origin == Origin::automatic;
    return may_wait && service::get_test(project.service, project.call(), listing.test.id).value().diagnoses.empty()
               ? config_.wait_for_cause
               : config_.batch;
  }

  bool look_around(TimePoint now) override {
    if (!knows_repository_) {
      outbox.settle_at(config_.api_url + " " + forge_->repository_id(), config_.policy.issues_url);
      outbox.change({.notes = {{"settled", "yes"}}});
      knows_repository_ = is_settled_ = true;
    }
    const bool has_polled = config_.has_issues && poll_issues(now);
    return (watches_code() && code_.poll(now)) || has_polled;
  }

  // Webhooks can be lost. Once a day it reads all open issues, in case a page shifted under it.
  bool poll_issues(TimePoint now) {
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
    notice_new_owners(tracked_, change, now);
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
    tag_ = change.notes.contains("polled") ? "" : poll.tag;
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
    // The config may have changed since these were queued.
    if (task.kind == TaskKind::pull && config_.comments_on_pulls) comment_on_pull(tracked_, task.subject);
    if (task.kind == TaskKind::status && config_.posts_statuses) post_status(tracked_, task);
  }

  const TrackerConfig& config_;
  std::unique_ptr<Forge> forge_;
  const TrackedProject tracked_{project, outbox, config_, *forge_};
  CodeWatch code_{tracked_};
  bool is_settled_;
  bool knows_repository_ = false;
  Writes saved_writes_;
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
