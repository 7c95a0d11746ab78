#include "bot/tracker.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "bot/decision_work.hpp"
#include "model/object_reader.hpp"
#include "service/projects/secrets.hpp"
#include "service/verdicts/commits.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

using std::chrono::minutes;

// Runs that are of no pull request need no record of having been seen, until there are many.
constexpr std::int64_t runs_to_skip = 1000;
constexpr std::int64_t polls_between_job_checks = 15;
constexpr std::string_view pull_mark = "pull";

class Tracker final : public Worker {
 public:
  Tracker(Workplace workplace, const TrackerConfig& config, Http& http)
      : Worker{std::move(workplace), tracker_channel, to_lower(config.issues_url), true},
        config_{config},
        forge_{config, http} {}

 private:
  void plan(Channel& channel, OutboxChange& change, TimePoint now) override {
    const auto news = outbox.news(channel, true);
    std::vector<DecisionId> ids;
    for (const auto& decision : news.decisions) {
      channel.last_decision = decision.id;
      if (decision.quarantine && decision.action != Action::held && decision.action != Action::reject)
        ids.push_back(decision.id);
    }
    for (const auto& [decision, quarantine] : outbox.decisions(ids)) {
      if (decisions_.concerns(quarantine.listing))
        change.added.push_back({TaskKind::decision, decision.id.value, "", now, now + config_.batch});
    }
    if (!news.pulls.empty() || news.last_run.value - channel.last_run.value > runs_to_skip)
      channel.last_run = news.last_run;
    for (const auto number : news.pulls) {
      if (config_.comments_on_pulls) change.added.push_back({TaskKind::pull, number, "", now, now + config_.batch});
    }
  }

  // Polls, for webhooks can be lost. Once a day it reads all open issues, in case a page shifted under it.
  bool look_around(TimePoint now) override {
    if (now < next_poll_) return false;
    next_poll_ = now + config_.poll;
    const auto since = parse_time(outbox.note("polled"));
    OutboxChange change;
    const auto note_issue = [&](const Issue& issue) {
      const auto memory = issues_.recall(issue.number);
      if ((memory.agreed || is_our_title(issue.title)) && memory.seen != fingerprint_of(issue))
        change.added.push_back({TaskKind::issue, issue.number, "", now, now + config_.batch});
    };
    if (polls_++ % polls_between_job_checks == 0) check_jobs(change, now);
    const bool sweeps = now >= next_sweep_;
    auto listed = sweeps ? forge_.issues(std::nullopt, "", note_issue) : Rest::Listed{};
    if (since) {
      listed = forge_.issues(since, etag_, note_issue);
    } else {
      listed.etag.clear();
    }
    // The address stays the same for a while, so that an unchanged answer costs none of the rate limit.
    const auto time = listed.time.value_or(now) - minutes{2};
    if (listed.changed && (!since || time - *since > minutes{10})) change.notes["polled"] = format_time(time);
    if (!change.added.empty() || !change.notes.empty()) outbox.change(change);
    etag_ = change.notes.empty() ? listed.etag : "";
    if (sweeps) next_sweep_ = now + std::chrono::days{1};
    next_poll_ = wall_clock() + config_.poll;
    return true;
  }

  // No list shows that an issue was deleted, and one about a job must not outlive that.
  void check_jobs(OutboxChange& change, TimePoint now) const {
    for (const auto state : {JobState::unstable, JobState::disabled}) {
      for (const auto& job : service::list_job_issues(place.service, place.call(), state)) {
        if (job.url != issues_.link_to(job.number).url)
          service::set_job_issue(place.service, place.call(), job.number, std::nullopt);
        change.added.push_back({TaskKind::issue, job.number, "", now});
      }
    }
  }

  std::vector<Task> choose(const std::vector<Task>& due) override {
    if (due.front().kind != TaskKind::decision) return {due.front()};
    auto tasks = due;
    std::erase_if(tasks, [](const Task& task) { return task.kind != TaskKind::decision; });
    return decisions_.choose(tasks);
  }

  void perform(const std::vector<Task>& tasks) override {
    const auto& task = tasks.front();
    if (task.kind == TaskKind::decision) decisions_.perform(tasks);
    if (task.kind == TaskKind::issue) issues_.sync(task.subject);
    if (task.kind == TaskKind::pull) comment_on_pull(task.subject);
  }

  // A pull request gets its comment with its first failure.
  void comment_on_pull(std::int64_t number) {
    const auto verdict = service::judge_pull_request(place.service, place.call(), number, {});
    const auto note = fmt::format("pull/{}", number);
    const auto known = outbox.note(note);
    if (!verdict || (known.empty() && !has_news(*verdict))) return;
    // Anyone may send an untrusted run, with any number.
    const auto head = forge_.head_of(number);
    if (!head || (!verdict->trusted && !equals_ignoring_case(*head, verdict->head))) return;

    const auto mark = fmt::format("{}/{}", pull_mark, place.project);
    const auto body = with_marks(pull_comment(*verdict, place.pages), {mark});
    if (const auto id = parse_integer(known); id && forge_.edit_comment(*id, body)) return;
    outbox.change({.notes = {{note, "unknown"}}});
    const auto comments = forge_.own_comments(number);
    const auto own =
        std::ranges::find_if(comments, [&](const Comment& comment) { return has_mark(comment.body, mark); });
    const auto id =
        own != comments.end() && forge_.edit_comment(own->id, body) ? own->id : forge_.comment(number, body);
    outbox.change({.notes = {{note, std::to_string(id)}}});
  }

  const TrackerConfig& config_;
  Forge forge_;
  IssueSync issues_{*this, forge_};
  DecisionWork decisions_{*this, forge_, issues_};
  TimePoint next_poll_;
  TimePoint next_sweep_;
  std::string etag_;
  std::int64_t polls_ = 0;
};

}  // namespace

std::unique_ptr<Worker> make_tracker(Workplace place, const TrackerConfig& config, Http& http) {
  return std::make_unique<Tracker>(std::move(place), config, http);
}

Result<void> take_webhook(const service::Outbox& outbox, const TrackerConfig& config, const std::string& signature,
                          const std::string& body, TimePoint now) {
  if (!service::same_secret(signature, "sha256=" + service::hmac_sha256(config.webhook_secret, body)))
    return fail(Errc::forbidden, "X-Hub-Signature-256 is not this body's signature with the tracker's webhook_secret");
  const auto event = parse_object(body);
  if (!event)
    return fail(Errc::malformed, "{}. Set the webhook's content type to application/json", event.error().detail);
  const auto at = [&](const char* path) {
    return event->contains(Json::json_pointer{path}) ? event->at(Json::json_pointer{path}) : Json{};
  };
  const auto text = [&](const char* path) { return at(path).is_string() ? at(path).get<std::string>() : ""; };
  const auto action = text("/action");
  if (!equals_ignoring_case(text("/repository/full_name"), config.repository) ||
      !at("/issue/number").is_number_integer() || event->contains("comment") ||
      !is_among(action, {"opened", "edited", "closed", "reopened", "deleted", "transferred"})) {
    return {};
  }
  const auto number = at("/issue/number").get<std::int64_t>();
  if (is_our_title(text("/issue/title")) || !outbox.note(issue_note(number)).empty()) {
    OutboxChange change{.added = {{TaskKind::issue, number, "", now}}};
    if (action == "edited")
      change.notes.insert(editor_note({number, text("/issue/title"), text("/issue/body")}, text("/sender/login")));
    outbox.change(change);
  }
  return {};
}

}  // namespace deflake::bot
