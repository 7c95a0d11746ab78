#include "bot/pull_comments.hpp"

#include "bot/wording.hpp"
#include "detectors/trackers/news.hpp"
#include "service/verdicts/commits.hpp"

namespace deflake::bot {
namespace {

std::string comment_note(std::int64_t number) { return fmt::format("pull/{}", number); }
std::string text_note(std::int64_t number) { return fmt::format("text/pull/{}", number); }

struct PullComment {
  PullComment(const TrackedProject& project, std::int64_t number)
      : verdict{service::judge_pull_request(project.service, project.call(), number, "",
                                            {.as_status = project.config.posts_statuses})
                    .value_or(CommitVerdict{})},
        mark{"pull/" + project.name},
        body{with_marks(verdict_text(verdict, fmt::format("{}/pulls/{}", project.pages, number), project.pages),
                        {mark})},
        digest{fmt::format("{:016x}", digest_of(body).low)} {}

  CommitVerdict verdict;
  std::string mark;
  std::string body;
  std::string digest;
};

void write_comment(const TrackedProject& project, std::int64_t number, const PullComment& wanted) {
  auto& host = *project.forge.code_host();
  const auto note = comment_note(number);
  if (const auto id = parse_integer(project.outbox.note(note)); id && host.edit_comment(number, *id, wanted.body))
    return;
  project.outbox.change({.notes = {{note, "unknown"}}});
  const Thread thread{Thread::Kind::pull, number};
  const auto comments = project.forge.own_comments(thread);
  const auto own =
      std::ranges::find_if(comments, [&](const Comment& comment) { return has_mark(comment.body, wanted.mark); });
  const bool is_edited = own != comments.end() && host.edit_comment(number, own->id, wanted.body);
  project.outbox.change(
      {.notes = {{note, std::to_string(is_edited ? own->id : project.forge.comment(thread, wanted.body))}}});
}

}  // namespace

void comment_on_pull(const TrackedProject& project, std::int64_t number) {
  const PullComment wanted{project, number};
  if (project.outbox.note(comment_note(number)).empty() && !detectors::has_news(wanted.verdict)) return;
  project.forge.check_room(detectors::Urgency::lesser);
  if (detectors::speaks_for_pull(wanted.verdict, project.forge.code_host()->head_of(number)))
    write_comment(project, number, wanted);
  project.outbox.change({.notes = {{text_note(number), wanted.digest}}});
}

std::optional<std::string> change_of_comment(const TrackedProject& project, std::int64_t number) {
  if (project.outbox.note(comment_note(number)).empty()) return std::nullopt;
  auto digest = PullComment{project, number}.digest;
  return project.outbox.note(text_note(number)) == digest ? std::nullopt : std::optional{std::move(digest)};
}

}  // namespace deflake::bot
