#include "bot/statuses.hpp"

#include <nlohmann/json.hpp>

#include "bot/wording.hpp"
#include "detectors/trackers/commit_status.hpp"
#include "service/verdicts/commits.hpp"

namespace deflake::bot {
namespace {

constexpr std::size_t most_annotations = 50;  // Of one request to GitHub.

std::string note_of(const std::string& commit) { return "status/" + commit; }

struct StatusMemory {
  std::string judged;  // A digest of the commit's own status, when it was last dealt with.
  detectors::PostedStatus posted;
};

StatusMemory recall_status(const TrackedProject& project, const std::string& commit) {
  const auto note = project.outbox.note(note_of(commit));
  if (note.empty()) return {};
  const auto json = nlohmann::json::parse(note);
  const auto time = [&](std::size_t index) { return TimePoint{Duration{json.at(index).get<std::int64_t>()}}; };
  return {json.at(0), {json.at(1), json.at(2), from_name<Status>(json.at(3).get<std::string>()), time(4), time(5)}};
}

std::pair<std::string, std::string> status_note(const std::string& commit, const StatusMemory& memory) {
  const auto& [place, text, state, time, repeat_at] = memory.posted;
  return {note_of(commit),
          nlohmann::json::array({memory.judged, place, text, state ? name_of(*state) : "",
                                 time.time_since_epoch().count(), repeat_at.time_since_epoch().count()})
              .dump()};
}

CommitVerdict verdict_on(const TrackedProject& project, const std::string& commit) {
  return service::judge_commit(project.service, project.call(), commit, {.as_status = true})
      .value_or(CommitVerdict{.commit = commit, .head = commit});
}

std::string digest_of_status(const CommitStatus& status) {
  return fmt::format("{:016x}", digest_of(name_of(status.state), status.reason).low);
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
  auto& host = *project.forge.code_host();
  auto memory = recall_status(project, pushed.commit);
  auto verdict = verdict_on(project, pushed.commit);
  const auto judged = digest_of_status(detectors::status_for(verdict));
  if (!pushed.pr && verdict.trusted) pushed.pr = verdict.pr;
  const auto place = host.place_for(pushed, !verdict.jobs.empty() && verdict.trusted);
  if (place && place->commit != pushed.commit) verdict = verdict_on(project, place->commit);
  auto status = detectors::status_for(verdict);

  const auto now = wall_clock();
  const detectors::PostedStatus wanted{place ? place->pipeline : "", digest_of_status(status), status.state, now};
  const auto need =
      place ? detectors::need_to_post(memory.posted, wanted, project.config.poll) : detectors::Posting::none;
  if (need == detectors::Posting::later)
    return project.outbox.change({.added = {status_task(pushed, now, memory.posted.time + project.config.poll - now)}});
  OutboxChange change;
  if (need != detectors::Posting::none) {
    project.forge.check_room(need == detectors::Posting::lesser ? detectors::Urgency::lesser
                                                                : detectors::Urgency::full);
    if (!verdict.trusted || verdict.jobs.empty()) verdict.pr = pushed.pr, verdict.head = pushed.commit;
    status.url = page_of(verdict, project.pages);
    // An untrusted upload has no say on another's commit.
    status.summary = verdict.trusted ? verdict_text(verdict, status.url, project.pages) : status.reason;
    if (status.state == Status::failed)
      status.annotations = service::annotations_of(project.service, project.call(), verdict, most_annotations);
    const auto before = memory.posted;
    memory.posted.state.reset();
    memory.posted.time = now;
    project.outbox.change({.notes = {status_note(pushed.commit, memory)}});
    host.post_status(*place, status);
    const auto patience = 2 * std::min<Duration>(project.config.poll, std::chrono::minutes{1});
    memory.posted = detectors::after_posting(before, wanted, patience);
  }
  if (memory.posted.repeat_at > now) change.added.push_back(status_task(pushed, now, memory.posted.repeat_at - now));
  memory.judged = judged;
  change.notes.insert(status_note(pushed.commit, memory));
  project.outbox.change(change);
}

std::optional<std::string> change_of_status(const TrackedProject& project, const std::string& commit) {
  auto digest = digest_of_status(detectors::status_for(verdict_on(project, commit)));
  return recall_status(project, commit).judged == digest ? std::nullopt : std::optional{std::move(digest)};
}

bool has_status(const TrackedProject& project, const std::string& commit) {
  return !project.outbox.note(note_of(commit)).empty();
}

}  // namespace deflake::bot
