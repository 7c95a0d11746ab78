#include "bot/decision_work.hpp"

#include "bot/issue_memory.hpp"
#include "bot/issue_text.hpp"
#include "bot/wording.hpp"
#include "detectors/trackers/news.hpp"
#include "service/insights/history.hpp"
#include "service/trackers/owner_news.hpp"

namespace deflake::bot {
namespace {

using detectors::claim_of;
using detectors::QueuedDecision;
using Batch = std::vector<QueuedDecision>;

bool is_retried(const QueuedDecision& queued) { return queued.task.attempts > 1; }

std::vector<Listing> open_entries(const Batch& batch) {
  std::map<QuarantineId, Listing> entries;
  for (const auto& [task, decision, quarantine] : batch) {
    if (quarantine.listing.is_open()) entries.emplace(quarantine.listing.id, quarantine.listing);
  }
  std::vector<Listing> listings;
  listings.reserve(entries.size());
  for (auto& [id, listing] : entries) listings.push_back(std::move(listing));
  return listings;
}

// With its time, it is unlike that of any other database.
std::string mark_of(const TrackedProject& project, const Decision& decision) {
  return fmt::format("{}/{}/{}", project.name, decision.id, decision.time.time_since_epoch().count());
}

ListedTest listed_test(const TrackedProject& project, Listing listing, const std::string& platform = "") {
  const auto id = listing.test.id;
  if (!id) return {listing, service::owners_of_tests(project.service, project.call(), {listing.test}).front()};
  const auto details = service::get_test(project.service, project.call(), id).value();
  listing.test = details.test;
  return {listing, details.owners, service::get_history(project.service, project.call(), id, {platform}).value()};
}

void link_entries(const TrackedProject& project, std::int64_t number, const Batch& batch) {
  std::set<QuarantineId> ids;
  for (const auto& queued : batch) ids.insert(queued.quarantine.listing.id);
  service::link_issue(project.service, project.call(), project.link_to(number), ids);
}

void record_opened(const TrackedProject& project, const Issue& issue, const Batch& batch) {
  link_entries(project, issue.number, batch);
  auto memory = recall(project.outbox, issue.number);
  if (!memory.agreed)
    memory = {.seen = version_of(issue), .agreed = {{true, claim_of(open_entries(batch))}}, .opened = wall_clock()};
  OutboxChange change;
  for (const auto& queued : batch) {
    // Its body has told of these.
    if (const auto action = queued.decision.action; detectors::lists_test(action) || action == Action::enable ||
                                                    (action == Action::diagnose && open_entries(batch).size() == 1))
      memory.said.insert(mark_of(project, queued.decision));
    for (const auto& key : detectors::grouping_keys(queued)) change.notes[key] = std::to_string(issue.number);
  }
  remember(project.outbox, issue.number, memory);
  project.outbox.change(change);
}

// An earlier attempt may have opened it, and lost the answer.
bool adopt_lost_issue(const TrackedProject& project, const Batch& batch) {
  const auto retried = std::ranges::find_if(batch, is_retried);
  if (retried == batch.end()) return false;
  for (const auto& issue : project.forge.own_issues(retried->task.created - std::chrono::days{1})) {
    const auto tells_of = [&](const Decision& decision) { return has_mark(issue.body, mark_of(project, decision)); };
    if (std::ranges::none_of(batch, tells_of, &QueuedDecision::decision)) continue;
    record_opened(project, issue, batch);
    // The list may have moved on since, which must not pass for a person's edit.
    auto memory = recall(project.outbox, issue.number);
    memory.agreed->claim = project.read(issue).claim.value_or(memory.agreed->claim);
    remember(project.outbox, issue.number, memory);
    return true;
  }
  return false;
}

bool join_issue(const TrackedProject& project, const Batch& batch) {
  const auto tests = claim_of(open_entries(batch));
  for (const auto& key : detectors::grouping_keys(batch.front())) {
    const auto number = parse_integer(project.outbox.note(key));
    if (!number || !detectors::may_join(recall(project.outbox, *number), tests, wall_clock())) continue;
    // It is brought up to date first, as a person may just have closed it.
    if (!sync_issue(project, *number) || !recall(project.outbox, *number).agreed->open) continue;
    link_entries(project, *number, batch);
    return true;
  }
  return false;
}

void open_issue(const TrackedProject& project, const Batch& batch) {
  const auto& config = project.config;
  const auto entries = open_entries(batch);
  std::set<std::string> labels{config.labels.begin(), config.labels.end()};
  std::vector<ListedTest> tests;
  for (const auto& listing : entries) {
    tests.push_back(listed_test(project, listing));
    for (const auto& platform : listing.platforms()) {
      if (config.platform_labels.contains(platform)) labels.insert(config.platform_labels.at(platform));
    }
  }
  std::vector<std::string> marks;
  for (const auto& queued : batch) {
    if (marks.size() < 2 * detectors::most_tests_in_issue) marks.push_back(mark_of(project, queued.decision));
  }
  const auto& file = entries.front().test.file;
  const bool in_one_file =
      !file.empty() && std::ranges::all_of(entries, [&](const Listing& listing) { return listing.test.file == file; });
  const auto text = write_issue({.body = with_marks(issue_body(tests, project.pages), marks)}, claim_of(entries),
                                in_one_file ? "Flaky tests in " + file : "");
  try {
    record_opened(project, project.forge.create(text.title, text.body, labels), batch);
  } catch (DeliveryError& error) {
    // The tracker may still be at work on it, and it must have time to show before it is looked for.
    error.not_before =
        std::max(error.not_before, wall_clock() + std::min<Duration>(config.poll, std::chrono::minutes{1}));
    throw;
  }
}

void comment_on_issue(const TrackedProject& project, std::int64_t number, const Batch& batch) {
  auto memory = recall(project.outbox, number);
  if (!memory.agreed) return;
  const auto& claimed = memory.agreed->claim.tests;
  const Thread thread{Thread::Kind::issue, number};
  const auto earlier =
      std::ranges::any_of(batch, is_retried) ? project.forge.own_comments(thread) : std::vector<Comment>{};
  std::string text;
  std::vector<std::string> marks;
  for (const auto& [task, decision, quarantine] : batch) {
    const auto mark = mark_of(project, decision);
    // It has waited for the cause, and the issue that this opened has told of it.
    const bool was_waiting = project.config.wait_for_cause.count() > 0 && decision.action == Action::disable &&
                             claimed.size() == 1 && memory.opened > task.created;
    if (was_waiting || !detectors::is_news_for_issue(decision, mark, number, memory.said) ||
        marks.size() == detectors::most_decisions_in_comment ||
        std::ranges::any_of(earlier, [&](const Comment& old) { return has_mark(old.body, mark); })) {
      continue;
    }
    const bool with_examples = detectors::lists_test(decision.action) && decision.run && marks.size() < 3;
    const bool names_test =
        claimed.size() > 1 || !claimed.contains(detectors::name_in_issues(decision.test, quarantine.listing.match));
    const bool is_diagnosis = decision.action == Action::diagnose;
    const auto listed = is_diagnosis || with_examples
                            ? listed_test(project, quarantine.listing, is_diagnosis ? decision.platform : "")
                            : ListedTest{};
    text += is_diagnosis ? diagnosis_comment(listed, names_test)
                         : decision_comment(decision, listed.history, names_test, project.pages);
    marks.push_back(mark);
  }
  if (!marks.empty()) project.forge.comment(thread, with_marks(text, marks));
  remember(project.outbox, number, memory);
}

}  // namespace

Batch load_decisions(const service::Outbox& outbox, const std::vector<Task>& tasks) {
  std::vector<DecisionId> ids;
  ids.reserve(tasks.size());
  for (const auto& task : tasks) ids.emplace_back(task.subject);
  Batch batch;
  for (auto& [decision, quarantine] : outbox.decisions(ids))
    batch.push_back({tasks[batch.size()], std::move(decision), std::move(quarantine)});
  return batch;
}

void carry_decisions(const TrackedProject& project, const std::vector<Task>& tasks) {
  auto batch = load_decisions(project.outbox, tasks);
  const auto first = batch.front().quarantine.listing;
  const auto& policy = project.config.policy;
  if (!detectors::concerns_tracker(first, policy)) {
    if (first.issue || !first.issue_url.empty()) return;
    // An issue may have been opened for an entry that has since closed.
    for (const auto& queued : batch) {
      if (!queued.quarantine.listing.issue && adopt_lost_issue(project, {queued}))
        carry_decisions(project, {queued.task});
    }
    return;
  }
  if (first.issue && sync_issue(project, *first.issue)) return comment_on_issue(project, *first.issue, batch);
  // It has no issue, or one of this tracker's that is gone.
  if (open_entries(batch).empty() || !policy.opens_issues || (first.issue && first.issue_url.empty())) return;
  if (!adopt_lost_issue(project, batch) && !join_issue(project, batch)) open_issue(project, batch);
  batch = load_decisions(project.outbox, tasks);
  const auto number = batch.front().quarantine.listing.issue.value();
  sync_issue(project, number);
  comment_on_issue(project, number, batch);
}

}  // namespace deflake::bot
