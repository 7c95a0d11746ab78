#include "bot/statuses.hpp"

#include <nlohmann/json.hpp>

#include "bot/wording.hpp"
#include "detectors/trackers/commit_status.hpp"
#include "service/verdicts/commits.hpp"

namespace deflake::bot {
namespace {

constexpr std::size_t most_annotations = 50;  // Of one request to GitHub.

// It has a digest of the commit's own status, as that was when it was last dealt with.
std::string judged_note(const PushedCommit& pushed) {
  return fmt::format("judged/{}/{}", pushed.commit, pushed.pr.value_or(0));
}

std::string posted_note(const StatusPlace& place) {
  return "status/" + (place.pipeline.empty() ? place.commit : place.pipeline);
}

detectors::PostedStatus recall_posted(const TrackedProject& project, const StatusPlace& place) {
  const auto note = project.outbox.note(posted_note(place));
  if (note.empty()) return {};
  const auto json = nlohmann::json::parse(note);
  const auto time = [&](std::size_t index) { return TimePoint{Duration{json.at(index).get<std::int64_t>()}}; };
  return {json.at(0), from_name<Status>(json.at(1).get<std::string>()), time(2), time(3)};
}

void remember_posted(const TrackedProject& project, const StatusPlace& place, const detectors::PostedStatus& posted) {
  const auto& [text, state, time, repeat_at] = posted;
  const auto json = nlohmann::json::array(
      {text, state ? name_of(*state) : "", time.time_since_epoch().count(), repeat_at.time_since_epoch().count()});
  project.outbox.change({.notes = {{posted_note(place), json.dump()}}});
}

CommitVerdict verdict_on(const TrackedProject& project, const std::string& commit) {
  return service::judge_commit(project.service, project.call(), commit, {.as_status = true})
      .value_or(CommitVerdict{.commit = commit, .head = commit});
}

std::string digest_of_status(const CommitStatus& status) {
  return fmt::format("{:016x}", digest_of(name_of(status.state), status.reason).low);
}

void add_details(const TrackedProject& project, const CommitVerdict& verdict, CommitStatus& status) {
  status.url = page_of(verdict, project.pages);
  // An untrusted upload has no say on another's commit.
  status.summary = verdict.trusted ? verdict_text(verdict, status.url, project.pages) : status.reason;
  if (status.state == Status::failed)
    status.annotations = service::annotations_of(project.service, project.call(), verdict, most_annotations);
}

struct Outcome {
  bool is_there = true;
  TimePoint again;  // When to come back, unless that is zero.
};

Outcome bring_up_to_date(const TrackedProject& project, const StatusPlace& place, const CommitVerdict& verdict) {
  using enum detectors::Posting;
  auto status = detectors::status_for(verdict);
  const auto before = recall_posted(project, place);
  const detectors::PostedStatus wanted{digest_of_status(status), status.state, wall_clock()};
  const auto need = detectors::need_to_post(before, wanted, project.config.poll);
  if (need == none) return {true, before.repeat_at};
  if (need == later) return {false, before.time + project.config.poll};
  project.forge.check_room(need == lesser ? detectors::Urgency::lesser : detectors::Urgency::full);
  add_details(project, verdict, status);
  remember_posted(project, place, {.time = wanted.time});
  if (!project.forge.code_host()->post_status(place, status))
    return remember_posted(project, place, {}), Outcome{false};
  const auto posted =
      detectors::after_posting(before, wanted, 2 * std::min<Duration>(project.config.poll, std::chrono::minutes{1}));
  remember_posted(project, place, posted);
  return {true, posted.repeat_at};
}

}  // namespace

Task status_task(const PushedCommit& pushed, TimePoint now, Duration delay) {
  const auto payload = fmt::format("{} {}", pushed.commit, pushed.pr.value_or(0));
  return {TaskKind::status, static_cast<std::int64_t>(digest_of(payload).low >> 1U), payload, now, now + delay};
}

void post_status(const TrackedProject& project, const Task& task) {
  const auto words = split(task.payload, " ");
  PushedCommit pushed{std::string{words.at(0)}, parse_integer(words.at(1))};
  if (pushed.pr == 0) pushed.pr.reset();
  auto verdict = verdict_on(project, pushed.commit);
  OutboxChange change{.notes = {{judged_note(pushed), digest_of_status(detectors::status_for(verdict))}}};
  const bool has_runs = !verdict.jobs.empty() && verdict.trusted;
  const auto pr = pushed.pr || !has_runs ? pushed.pr : verdict.pr;
  if (const auto place = project.forge.code_host()->place_for({pushed.commit, pr}, has_runs)) {
    if (place->commit != pushed.commit) verdict = verdict_on(project, place->commit);
    if (!verdict.trusted || verdict.jobs.empty()) verdict.pr = pr, verdict.head = pushed.commit;
    const auto [is_there, again] = bring_up_to_date(project, *place, verdict);
    if (!is_there) change.notes.clear();
    if (const auto now = wall_clock(); again != TimePoint{})
      change.added.push_back(status_task(pushed, now, again - now));
  }
  project.outbox.change(change);
}

std::optional<std::string> change_of_status(const TrackedProject& project, const PushedCommit& pushed) {
  auto digest = digest_of_status(detectors::status_for(verdict_on(project, pushed.commit)));
  return project.outbox.note(judged_note(pushed)) == digest ? std::nullopt : std::optional{std::move(digest)};
}

bool has_status(const TrackedProject& project, const PushedCommit& pushed) {
  return !project.outbox.note(judged_note(pushed)).empty();
}

bool has_status(const TrackedProject& project, const StatusPlace& place) {
  return recall_posted(project, place).state.has_value();
}

}  // namespace deflake::bot
