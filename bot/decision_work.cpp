#include "bot/decision_work.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "service/insights/history.hpp"
#include "util/digest.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

constexpr std::size_t most_tests = 50;         // In one issue.
constexpr std::size_t most_name_bytes = 6000;  // Escaping can make six times as many, and a body holds 65,536.
constexpr std::size_t most_decisions = 25;     // In one comment.

template <class T>
const T* fact(const Decision& decision, const std::string& name) {
  const auto found = decision.evidence.find(name);
  return found == decision.evidence.end() ? nullptr : std::get_if<T>(&found->second);
}

bool fits(const Claim& claim) {
  std::size_t bytes = 0;
  for (const auto& [name, scope] : claim.tests) bytes += name.first.size() + name.second.size();
  return claim.tests.size() <= most_tests && bytes <= most_name_bytes;
}

bool lists(Action action) { return action == Action::disable || action == Action::widen || action == Action::reopen; }

template <class Items>
std::vector<Listing> open_entries(const Items& items) {
  std::map<QuarantineId, Listing> entries;
  for (const auto& item : items) {
    if (item.quarantine.listing.is_open()) entries.emplace(item.quarantine.listing.id, item.quarantine.listing);
  }
  std::vector<Listing> listings;
  listings.reserve(entries.size());
  for (auto& [id, listing] : entries) listings.push_back(std::move(listing));
  return listings;
}

template <class Items>
std::set<QuarantineId> ids_of(const Items& items) {
  std::set<QuarantineId> ids;
  for (const auto& item : items) ids.insert(item.quarantine.listing.id);
  return ids;
}

// What makes a decision the same news as an earlier one. Empty where each is new.
std::string once_key(const Decision& decision) {
  const auto* const first_bad = fact<std::string>(decision, "first_bad");
  if (decision.action != Action::broken && decision.action != Action::ignored) return "";
  return fmt::format("{} {} {}", decision.quarantine.value_or(QuarantineId{}), name_of(decision.action),
                     first_bad == nullptr ? "" : *first_bad);
}

}  // namespace

bool DecisionWork::concerns(const Listing& listing) const {
  if (listing.match == Match::pattern) return false;
  if (!listing.issue)
    return listing.is_open() && listing.issue_url.empty() && forge_.config.opens_issues && fits(claim_of({listing}));
  return listing.issue_url.empty() || equals_ignoring_case(listing.issue_url, issues_.link_to(*listing.issue).url);
}

DecisionWork::Items DecisionWork::load(const std::vector<Task>& tasks) const {
  std::vector<DecisionId> ids;
  ids.reserve(tasks.size());
  for (const auto& task : tasks) ids.emplace_back(task.subject);
  Items items;
  for (auto& [decision, quarantine] : worker_.outbox.decisions(ids))
    items.push_back({tasks[items.size()], std::move(decision), std::move(quarantine)});
  return items;
}

// With its time, it is unlike that of any other database.
std::string DecisionWork::mark_of(const Item& item) const {
  return fmt::format("{}/{}/{}", worker_.place.project, item.decision.id,
                     item.decision.time.time_since_epoch().count());
}

// Its file; and its errors, each in the runs that had them, since a common message alone is no common cause.
std::set<std::string> DecisionWork::causes_of(const Item& item) {
  std::set<std::string> causes;
  if (const auto& file = item.quarantine.listing.test.file; !file.empty())
    causes.insert(fmt::format("file/{:016x}", digest_of(file).low));
  const auto* const message = fact<std::string>(item.decision, "message");
  const auto* const runs = fact<std::vector<std::int64_t>>(item.decision, "runs");
  if (message == nullptr || message->empty() || runs == nullptr || runs->empty()) return causes;
  for (const auto signature : item.quarantine.signatures) {
    for (const auto run : *runs) causes.insert(fmt::format("error/{}/{}", signature, run));
  }
  return causes;
}

std::vector<Task> DecisionWork::choose(const std::vector<Task>& due) const {
  const auto items = load(due);
  const auto& first = items.front().quarantine.listing;
  const auto causes = causes_of(items.front());
  std::vector<Task> chosen;
  std::set<QuarantineId> members;
  std::vector<Listing> group;
  for (const auto& item : items) {
    const auto& listing = item.quarantine.listing;
    if (concerns(listing) != concerns(first) || (concerns(first) && listing.issue != first.issue)) continue;
    if (concerns(first) && first.issue && chosen.size() == most_decisions) break;
    if (concerns(first) && !first.issue && !members.contains(listing.id)) {
      const bool related = listing.id == first.id || std::ranges::any_of(causes_of(item), [&](const auto& cause) {
                             return causes.contains(cause);
                           });
      if (!related) continue;
      group.push_back(listing);
      if (!fits(claim_of(group))) break;
      members.insert(listing.id);
    }
    chosen.push_back(item.task);
  }
  return chosen;
}

Dossier DecisionWork::dossier_of(const Listing& listing) const {
  const auto& place = worker_.place;
  if (!listing.test.id) return {listing};
  const auto details = service::get_test(place.service, place.call(), listing.test.id).value();
  Dossier dossier{listing, details.owners,
                  service::get_history(place.service, place.call(), listing.test.id, {}).value()};
  dossier.listing.test = details.test;
  return dossier;
}

void DecisionWork::settle(const Issue& issue, const Items& items) {
  const auto& place = worker_.place;
  service::link_issue(place.service, place.call(), issues_.link_to(issue.number), ids_of(items));
  auto memory = issues_.recall(issue.number);
  if (!memory.agreed)
    memory = {.seen = fingerprint_of(issue),
              .agreed = IssueState{true, claim_of(open_entries(items))},
              .opened = wall_clock()};
  OutboxChange change;
  for (const auto& item : items) {
    // Its body has told of these.
    if (lists(item.decision.action) || item.decision.action == Action::enable) memory.said.insert(mark_of(item));
    for (const auto& cause : causes_of(item)) change.notes[cause] = std::to_string(issue.number);
  }
  issues_.remember(issue.number, memory);
  worker_.outbox.change(change);
}

// An earlier attempt may have opened it, and lost the answer.
bool DecisionWork::adopt_lost_issue(const Items& items) {
  const auto retried = std::ranges::find_if(items, [](const Item& item) { return item.task.attempts > 1; });
  if (retried == items.end()) return false;
  for (const auto& issue : forge_.own_issues(retried->task.created - std::chrono::days{1})) {
    if (std::ranges::none_of(items, [&](const Item& item) { return has_mark(issue.body, mark_of(item)); })) continue;
    settle(issue, items);
    // The list may have moved on since, which must not pass for a person's edit.
    auto memory = issues_.recall(issue.number);
    const auto& place = worker_.place;
    memory.agreed->claim = read_issue(issue.title, issue.body, service::known_platforms(place.service, place.call()))
                               .claim.value_or(memory.agreed->claim);
    issues_.remember(issue.number, memory);
    return true;
  }
  return false;
}

// An issue about one test takes in others only on its first day, before anyone has begun to work on it.
bool DecisionWork::join_issue(const Items& items) {
  for (const auto& cause : causes_of(items.front())) {
    const auto number = parse_integer(worker_.outbox.note(cause));
    const auto memory = number ? issues_.recall(*number) : IssueMemory{};
    if (!memory.opened || !memory.agreed || !memory.agreed->open) continue;
    auto claim = memory.agreed->claim;
    if (claim.tests.size() == 1 && wall_clock() - *memory.opened > std::chrono::days{1}) continue;
    claim.tests.merge(claim_of(open_entries(items)).tests);
    // It is brought up to date first, as a person may just have closed it.
    if (!fits(claim) || !issues_.sync(*number) || !issues_.recall(*number).agreed->open) continue;
    service::link_issue(worker_.place.service, worker_.place.call(), issues_.link_to(*number), ids_of(items));
    return true;
  }
  return false;
}

void DecisionWork::open_issue(const Items& items) {
  const auto& config = forge_.config;
  const auto entries = open_entries(items);
  std::set<std::string> labels{config.labels.begin(), config.labels.end()};
  std::vector<Dossier> dossiers;
  for (const auto& listing : entries) {
    dossiers.push_back(dossier_of(listing));
    for (const auto& platform : listing.platforms()) {
      if (config.platform_labels.contains(platform)) labels.insert(config.platform_labels.at(platform));
    }
  }
  std::vector<std::string> marks;
  for (const auto& item : items) {
    if (marks.size() < 2 * most_tests) marks.push_back(mark_of(item));
  }
  const auto& file = entries.front().test.file;
  const bool in_one_file =
      !file.empty() && std::ranges::all_of(entries, [&](const Listing& listing) { return listing.test.file == file; });
  const auto text = write_issue({.body = with_marks(issue_body(dossiers, worker_.place.pages), marks)},
                                claim_of(entries), in_one_file ? "Flaky tests in " + file : "");
  settle(forge_.create(text.title, text.body, labels), items);
}

void DecisionWork::comment(std::int64_t number, const Items& items) {
  auto memory = issues_.recall(number);
  if (!memory.agreed) return;
  const bool retried = std::ranges::any_of(items, [](const Item& item) { return item.task.attempts > 1; });
  const auto earlier = retried ? forge_.own_comments(number) : std::vector<Comment>{};
  std::string text;
  std::vector<std::string> marks;
  for (const auto& item : items) {
    const auto& decision = item.decision;
    const auto mark = mark_of(item);
    const auto* const from_issue = fact<std::int64_t>(decision, "issue");
    const auto entry = fmt::format("{} ", decision.quarantine.value_or(QuarantineId{}));
    if (decision.action == Action::reopen)
      std::erase_if(memory.said, [&](const std::string& key) { return key.starts_with(entry); });
    if (const auto key = once_key(decision); !key.empty() && !memory.said.insert(key).second) continue;
    if (memory.said.contains(mark) || (from_issue != nullptr && *from_issue == number) ||
        marks.size() == most_decisions)
      continue;
    if (std::ranges::any_of(earlier, [&](const Comment& old) { return has_mark(old.body, mark); })) continue;
    const bool with_examples = lists(decision.action) && decision.run && marks.size() < 3;
    text += decision_comment(
        decision, with_examples ? dossier_of(item.quarantine.listing).history : TestHistory{},
        memory.agreed->claim.tests.size() > 1 || !memory.agreed->claim.tests.contains(name_in_issues(decision.test)),
        worker_.place.pages);
    marks.push_back(mark);
  }
  if (!marks.empty()) forge_.comment(number, with_marks(text, marks));
  issues_.remember(number, memory);
}

void DecisionWork::perform(const std::vector<Task>& tasks) {
  auto items = load(tasks);
  const auto first = items.front().quarantine.listing;
  const bool may_be_lost = !first.issue && first.match != Match::pattern && first.issue_url.empty();
  if (!concerns(first)) {
    // An issue may have been opened for an entry that has since closed.
    for (const auto& item : may_be_lost ? items : Items{}) {
      if (!item.quarantine.listing.issue && adopt_lost_issue({item})) perform({item.task});
    }
    return;
  }
  if (first.issue && issues_.sync(*first.issue)) return comment(*first.issue, items);
  // It has no issue, or one of this tracker's that is gone.
  if (open_entries(items).empty() || !forge_.config.opens_issues || (first.issue && first.issue_url.empty())) return;
  const bool found = adopt_lost_issue(items) || join_issue(items);
  if (!found) open_issue(items);
  items = load(tasks);
  const auto number = items.front().quarantine.listing.issue.value();
  if (found) issues_.sync(number);
  comment(number, items);
}

}  // namespace deflake::bot
