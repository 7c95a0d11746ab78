#include "bot/issue_sync.hpp"

#include "bot/issue_memory.hpp"
#include "bot/issue_text.hpp"
#include "bot/owner_work.hpp"
#include "bot/wording.hpp"

namespace deflake::bot {
namespace {

Claim listed_for(const TrackedProject& project, const Issue& issue) {
  return detectors::claim_of(
      service::listings_of_issue(project.service, project.call(), project.link_to(issue.number)));
}

void list_job(const TrackedProject& project, const Issue& issue, const IssueState& state) {
  const auto& claim = state.claim;
  const JobIssue job{issue.number, claim.job_state, claim.job, project.forge.shown_name(issue.author),
                     project.link_to(issue.number).url};
  service::set_job_issue(project.service, project.call(), issue.number,
                         state.open && !job.job.empty() ? std::optional{job} : std::nullopt);
}

detectors::TrackerUser user_named(const TrackedProject& project, const std::string& name, bool is_app = false) {
  const bool may_write =
      !name.empty() && (is_app || name == project.forge.login() ||
                        project.config.trusted_users.contains(to_lower(name)) || project.forge.may_write(name));
  return {project.forge.shown_name(name), may_write};
}

// By the issue's history or a webhook's word. Without either, it is the author.
detectors::TrackerUser editor_of(const TrackedProject& project, const Issue& issue) {
  auto known = project.forge.who_edited(issue);
  if (known.empty()) known = recall_editor(project.outbox, issue);
  auto editor = user_named(project, known.empty() ? issue.author : known);
  editor.stands_in = editor.may_write && known.empty() && issue.author == project.forge.login();
  return editor;
}

StateChange state_change_of(const TrackedProject& project, const Issue& issue) {
  if (const auto change = project.forge.who_set_state(issue)) return *change;
  throw DeliveryError{
      fmt::format("Issue {} is {}, but its events do not say by whom", issue.number, issue.open ? "open" : "closed"),
      DeliveryError::Reach::task};
}

// Adds to the remarks what the list has to say.
void change_list(const TrackedProject& project, const Issue& issue, const IssueState& before,
                 detectors::AcceptedChanges& accepted) {
  const auto& after = *accepted.state;
  if (!before.claim.job.empty() || !after.claim.job.empty()) list_job(project, issue, after);
  if (after == before) return;
  const auto edits = detectors::edits_between(before, after, listed_for(project, issue), accepted.has_mistakes);
  if (edits.empty()) return;
  const auto said =
      service::apply_edits(project.service, project.call(accepted.by), project.link_to(issue.number), edits);
  accepted.remarks.insert(accepted.remarks.end(), said.begin(), said.end());
}

// Takes people's changes to the list. Returns whether an edit that counts has mistakes.
bool take_changes(const TrackedProject& project, const Issue& issue, const IssueReading& reading, IssueMemory& memory) {
  auto changes = detectors::find_changes(memory, issue.open, reading);
  const auto editor = changes.is_edited() ? editor_of(project, issue) : detectors::TrackerUser{};
  const auto change = changes.is_closed_or_reopened() ? state_change_of(project, issue) : StateChange{};
  const bool is_claim = change.by_merge && changes.agreed.claim.job.empty();
  if (is_claim) changes.issue.open = true;
  auto accepted = detectors::accept_changes(
      changes, editor, is_claim ? detectors::TrackerUser{} : user_named(project, change.user, change.by_app));
  if (accepted.state) change_list(project, issue, changes.agreed, accepted);
  if (is_claim) {
    const auto claim = service::take_claim_of_merge(project.service, project.call(), project.link_to(issue.number));
    std::ranges::move(detectors::remarks_on(claim), std::back_inserter(accepted.remarks));
  }
  memory.agreed = accepted.state;
  memory.proposed.reset();
  memory.owed = detectors::remarks_owed(memory.owed, accepted.remarks, changes.is_new && accepted.state);
  remember(project.outbox, issue.number, memory);  // The list has changed, whatever now becomes of the reply.
  return accepted.has_mistakes;
}

void reply_on(const TrackedProject& project, const Issue& issue, IssueMemory& memory) {
  std::string text;
  for (const auto& remark : std::exchange(memory.owed, {})) text += prose(remark) + "\n\n";
  const auto mark = text.empty() ? "" : fmt::format("reply/{:016x}", digest_of(text).low);
  if (std::exchange(memory.replied, mark) == mark || text.empty()) return;
  const Thread thread{Thread::Kind::issue, issue.number};
  const auto comments = project.forge.own_comments(thread);
  if (comments.empty() || !has_mark(comments.back().body, mark))
    project.forge.comment(thread, with_marks(text, {mark}));
}

void bring_in_line(const TrackedProject& project, Issue& issue, const detectors::WantedIssue& wanted,
                   IssueMemory& memory) {
  IssueText text{issue.title, issue.body};
  if (wanted.rewrite) text = write_issue(text, wanted.state.claim);
  const Issue changed{issue.number, text.title, text.body, issue.author, wanted.state.open};
  if (version_of(changed) != version_of(issue)) {
    memory.proposed = wanted.state;
    remember(project.outbox, issue.number, memory);
    issue = project.forge.update(issue, changed);
    if (issue.open != changed.open)
      throw DeliveryError{fmt::format("Issue {} did not change as it was told to", issue.number),
                          DeliveryError::Reach::task};
    memory.proposed.reset();
  }
  memory.agreed = wanted.state;
}

}  // namespace

IssueReading TrackedProject::read(const Issue& issue) const {
  return read_issue(issue.title, issue.body, service::known_platforms(service, call()));
}

bool sync_issue(const TrackedProject& project, std::int64_t number) {
  auto issue = project.forge.issue(number);
  auto memory = recall(project.outbox, number);
  if (!issue) {
    list_job(project, {number}, {});
    memory.seen.clear();  // Should it come back, the next sweep looks at it.
    if (memory.agreed) remember(project.outbox, number, memory);
    return false;
  }
  if (!memory.agreed && !is_our_title(issue->title))
    return true;  // An entry may name any bug, which is not ours to close.
  const auto reading = project.read(*issue);
  if (!memory.agreed && service::has_entries(project.service, project.call(), project.link_to(number)))
    memory.agreed =
        detectors::first_agreement({issue->open, reading.claim.value_or(Claim{})}, listed_for(project, *issue));
  // One of our own that is not linked yet waits for the task that opened it.
  if (memory.agreed || (issue->open && !(has_any_mark(issue->body) && issue->author == project.forge.login()))) {
    const bool has_mistakes = take_changes(project, *issue, reading, memory);
    reply_on(project, *issue, memory);
    if (memory.agreed) {
      const auto listed = listed_for(project, *issue);
      bring_in_line(project, *issue, detectors::wanted_issue(*memory.agreed, reading.claim, listed, has_mistakes),
                    memory);
      if (issue->open) reach_owners(project, *issue, memory);
    }
  }
  memory.seen = version_of(*issue);
  remember(project.outbox, number, memory);
  return true;
}

}  // namespace deflake::bot
