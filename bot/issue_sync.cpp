#include "bot/issue_sync.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "bot/wording.hpp"
#include "util/digest.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

Json json_of(const std::optional<IssueState>& state) {
  if (!state) return nullptr;
  auto tests = Json::array();
  for (const auto& [name, scope] : state->claim.tests)
    tests.push_back(
        {{"name", name.first}, {"suite", name.second}, {"platforms", scope.platforms}, {"except", scope.except}});
  return {{"open", state->open},
          {"tests", tests},
          {"job", state->claim.job},
          {"job_state", name_of(state->claim.job_state)}};
}

std::optional<IssueState> state_from(const Json& json) {
  if (json.is_null()) return std::nullopt;
  IssueState state{
      json.at("open"),
      {.job = json.at("job"), .job_state = from_name<JobState>(json.at("job_state").get<std::string>()).value()}};
  for (const auto& test : json.at("tests"))
    state.claim.tests[{test.at("name"), test.at("suite")}] = {test.at("platforms"), test.at("except")};
  return state;
}

std::optional<ManualListing> scope_in(const IssueState& state, const TestName& name) {
  const auto found = state.claim.tests.find(name);
  return state.open && found != state.claim.tests.end() ? std::optional{found->second} : std::nullopt;
}

}  // namespace

struct IssueSync::Round {
  Issue issue;
  std::string editor;
  IssueMemory memory;
  Reading reading;
  std::vector<std::string> remarks;
};

std::string issue_note(std::int64_t number) { return fmt::format("issue/{}", number); }

std::pair<std::string, std::string> editor_note(const Issue& issue, const std::string& editor) {
  return {fmt::format("editor/{}", issue.number),
          fmt::format("{:016x} {}", digest_of(issue.title, issue.body).low, editor)};
}

std::string fingerprint_of(const Issue& issue) {
  return fmt::format("{:016x}{}", digest_of(issue.title, issue.body).low, issue.open ? "o" : "c");
}

Claim claim_of(const std::vector<Listing>& entries) {
  Claim claim;
  for (const auto& listing : entries) {
    const auto scope = listing.scope().value();
    auto& known = claim.tests.try_emplace(name_in_issues(listing.test), scope).first->second;
    const auto other = scope.platforms.empty() ? std::exchange(known, scope) : scope;
    if (!known.platforms.empty()) known.platforms.insert(other.platforms.begin(), other.platforms.end());
    std::erase_if(known.except, [&](const std::string& platform) { return other.covers(platform); });
  }
  return claim;
}

IssueMemory IssueSync::recall(std::int64_t number) const {
  const auto note = worker_.outbox.note(issue_note(number));
  if (note.empty()) return {};
  const auto json = Json::parse(note);
  return {json.at("seen"),
          state_from(json.at("agreed")),
          state_from(json.at("proposed")),
          parse_time(json.at("opened").get<std::string>()),
          json.at("replied"),
          json.at("owed"),
          json.at("said")};
}

void IssueSync::remember(std::int64_t number, const IssueMemory& memory) const {
  const Json json{{"seen", memory.seen},
                  {"agreed", json_of(memory.agreed)},
                  {"proposed", json_of(memory.proposed)},
                  {"opened", memory.opened ? format_time(*memory.opened) : ""},
                  {"replied", memory.replied},
                  {"owed", memory.owed},
                  {"said", memory.said}};
  worker_.outbox.change({.notes = {{issue_note(number), json_text(json)}}});
}

service::IssueLink IssueSync::link_to(std::int64_t number) const {
  return {number, forge_.config.issues_url + std::to_string(number)};
}

void IssueSync::apply(Round& round, const IssueState& before, const IssueState& after, const std::string& by) {
  const auto& place = worker_.place;
  const auto link = link_to(round.issue.number);
  // Closing also enables what the list has gained and the issue does not show yet.
  auto names =
      after.open ? Claim{}.tests : claim_of(service::listings_of_issue(place.service, place.call(), link)).tests;
  if (!before.open) names.clear();
  const auto unseen = names;
  for (const auto* state : {&before, &after}) names.insert(state->claim.tests.begin(), state->claim.tests.end());
  std::vector<service::TestEdit> edits;
  for (const auto& [name, scope] : names) {
    service::TestEdit edit{{.suite = name.second, .name = name.first},
                           scope_in(before, name),
                           scope_in(after, name),
                           after.open && !round.reading.mistakes.empty()};
    if (edit.before != edit.after || unseen.contains(name)) edits.push_back(std::move(edit));
  }
  if (!edits.empty())
    std::ranges::move(service::apply_edits(place.service, place.call(by), link, edits),
                      std::back_inserter(round.remarks));
}

void IssueSync::take_in(Round& round) {
  auto& [issue, editor, memory, reading, remarks] = round;
  const bool is_new = !memory.agreed;
  auto agreed = memory.agreed.value_or(IssueState{});
  const IssueState there{issue.open, reading.claim.value_or(agreed.claim)};
  if (const auto proposed = std::exchange(memory.proposed, std::nullopt); proposed && there != agreed) {
    if (there.open == proposed->open) agreed.open = there.open;
    if (there.claim == proposed->claim) agreed.claim = there.claim;
  }

  // Besides its author, only those who may write can edit an issue. Others can also close and reopen it.
  auto after = agreed;
  std::string by;
  const auto allows = [&](const std::string& user) {
    if (forge_.may_write(user)) return by = user, true;
    round.remarks.push_back(
        fmt::format("{} has no write access here, so that changes nothing on the disable list", quote(user)));
    return false;
  };
  if (is_new || there.claim != agreed.claim || !reading.mistakes.empty()) {
    if (!allows(editor.empty() ? issue.author : editor)) {
      if (is_new) return;
      reading.mistakes.clear();
    } else {
      if (editor.empty() && !is_new && forge_.is_own(issue)) by = "someone with write access";
      after.claim = there.claim;
      remarks.insert(remarks.end(), reading.mistakes.begin(), reading.mistakes.end());
    }
  }
  if (is_new && there.claim == Claim{}) return;
  if (there.open != agreed.open && (is_new || allows(forge_.who_set_state(issue)))) after.open = there.open;
  if (!agreed.claim.job.empty() || !after.claim.job.empty()) list_job(issue, after);
  if (after != agreed) apply(round, agreed, after, by);
  if (is_new && remarks.empty()) remarks.emplace_back("This has taken effect. Close the issue to undo it");
  memory.agreed = after;
}

void IssueSync::reply(Round& round) {
  std::string text;
  for (const auto& remark : std::exchange(round.memory.owed, {})) text += prose(remark) + "\n\n";
  const auto mark = text.empty() ? "" : fmt::format("reply/{:016x}", digest_of(text).low);
  if (std::exchange(round.memory.replied, mark) == mark || text.empty()) return;
  const auto comments = forge_.own_comments(round.issue.number);
  if (comments.empty() || !has_mark(comments.back().body, mark))
    forge_.comment(round.issue.number, with_marks(text, {mark}));
}

void IssueSync::bring_in_line(Round& round) {
  auto& [issue, editor, memory, reading, remarks] = round;
  const auto& place = worker_.place;
  auto wanted = *memory.agreed;
  auto changed = issue;
  if (wanted.claim.job.empty()) {
    const auto entries = service::listings_of_issue(place.service, place.call(), link_to(issue.number));
    wanted.open = !entries.empty();
    // A title that a person has made into something else is left to them.
    if (wanted.open && reading.claim) wanted.claim = claim_of(entries);
    if (wanted.open && reading.claim && (wanted.claim != reading.claim || !reading.mistakes.empty())) {
      auto [title, body] = write_issue({issue.title, issue.body}, wanted.claim);
      changed.title = std::move(title);
      changed.body = std::move(body);
    }
  }
  changed.open = wanted.open;
  if (fingerprint_of(changed) != fingerprint_of(issue)) {
    memory.proposed = wanted;
    remember(issue.number, memory);
    issue = forge_.update(issue, changed);
    if (issue.open != wanted.open)
      throw Trouble{fmt::format("Issue {} did not change as it was told to", issue.number), Trouble::Reach::task};
    memory.proposed.reset();
  }
  memory.agreed = std::move(wanted);
}

// Where entries name an issue that is seen for the first time, no difference is anyone's edit: the list stands, and
// the issue can only add to it.
std::optional<IssueState> IssueSync::first_agreement(const Round& round) const {
  const auto& place = worker_.place;
  const auto link = link_to(round.issue.number);
  if (!service::has_entries(place.service, place.call(), link)) return std::nullopt;
  IssueState state{round.issue.open, round.reading.claim.value_or(Claim{})};
  const auto listed = claim_of(service::listings_of_issue(place.service, place.call(), link)).tests;
  if (listed.empty() || !state.open) return state;
  std::erase_if(state.claim.tests, [&](const auto& line) {
    const auto entry = listed.find(line.first);
    const auto is_listed = [&](const std::string& platform) { return entry->second.covers(platform); };
    return entry == listed.end() ||
           (line.second.platforms.empty() ? !entry->second.platforms.empty()
                                          : !std::ranges::all_of(line.second.platforms, is_listed));
  });
  return state;
}

void IssueSync::list_job(const Issue& issue, const IssueState& state) const {
  const JobIssue job{issue.number, state.claim.job_state, state.claim.job, issue.author, link_to(issue.number).url};
  service::set_job_issue(worker_.place.service, worker_.place.call(), issue.number,
                         state.open && !job.job.empty() ? std::optional{job} : std::nullopt);
}

bool IssueSync::sync(std::int64_t number) {
  const auto& place = worker_.place;
  auto issue = forge_.issue(number);
  if (!issue) {
    list_job({number}, {});
    auto memory = recall(number);
    memory.seen.clear();  // Should it come back, the next sweep looks at it.
    if (memory.agreed) remember(number, memory);
    return false;
  }
  auto reading = read_issue(issue->title, issue->body, service::known_platforms(place.service, place.call()));
  const auto [note, text] = editor_note(*issue, "");
  const auto noted = worker_.outbox.note(note);
  Round round{std::move(*issue), noted.starts_with(text) ? noted.substr(text.size()) : "", recall(number),
              std::move(reading)};
  auto& agreed = round.memory.agreed;
  if (!agreed && !is_our_title(round.issue.title))
    return true;  // An entry may point to any bug, which is not ours to close.
  if (!agreed) agreed = first_agreement(round);
  // One of our own that is not linked yet waits for the task that opened it.
  if (agreed || (round.issue.open && !(has_any_mark(round.issue.body) && forge_.is_own(round.issue)))) {
    take_in(round);
    // The list has changed, whatever now becomes of the reply.
    auto& owed = round.memory.owed;
    std::ranges::copy_if(round.remarks, std::back_inserter(owed), [&](const std::string& remark) {
      return owed.size() < 20 && std::ranges::count(owed, remark) == 0;
    });
    remember(number, round.memory);
    reply(round);
    if (agreed) bring_in_line(round);
  }
  round.memory.seen = fingerprint_of(round.issue);
  remember(number, round.memory);
  return true;
}

}  // namespace deflake::bot
