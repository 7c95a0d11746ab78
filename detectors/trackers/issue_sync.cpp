#include "detectors/trackers/issue_sync.hpp"

#include "model/pytorch/naming.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t most_remarks = 20;
constexpr std::string_view pattern_sign = "pattern: ";

std::optional<ManualListing> scope_in(const IssueState& state, const NameInIssue& name) {
  const auto found = state.claim.tests.find(name);
  return state.open && found != state.claim.tests.end() ? std::optional{found->second} : std::nullopt;
}

}  // namespace

NameInIssue name_in_issues(const Test& test, Match match) {
  std::string_view suite = test.suite;
  if (match == Match::pattern) {
    const bool needs_file = test.file != "*" || contains(suite, " in ");
    return {test.name, fmt::format("{}{}{}", pattern_sign, suite, needs_file ? " in " + test.file : "")};
  }
  while (consume(suite, main_module)) continue;
  return {test.name, std::string{suite}};
}

std::optional<TestPattern> pattern_named(const NameInIssue& name) {
  std::string_view rest = name.second;
  if (!consume(rest, pattern_sign)) return std::nullopt;
  const auto in = rest.rfind(" in ");
  return TestPattern{std::string{rest.substr(0, in)}, name.first,
                     in == rest.npos ? "*" : std::string{rest.substr(in + 4)}};
}

Claim claim_of(const std::vector<Listing>& entries) {
  Claim claim;
  for (const auto& listing : entries) {
    const auto scope = listing.scope().value();
    auto& known = claim.tests.try_emplace(name_in_issues(listing.test, listing.match), scope).first->second;
    const auto other = scope.platforms.empty() ? std::exchange(known, scope) : scope;
    if (!known.platforms.empty()) known.platforms.insert(other.platforms.begin(), other.platforms.end());
    std::erase_if(known.except, [&](const std::string& platform) { return other.covers(platform); });
  }
  return claim;
}

IssueState first_agreement(IssueState issue, const Claim& listed) {
  if (listed.tests.empty() || !issue.open) return issue;
  std::erase_if(issue.claim.tests, [&](const auto& line) {
    const auto entry = listed.tests.find(line.first);
    const auto is_listed = [&](const std::string& platform) { return entry->second.covers(platform); };
    return entry == listed.tests.end() ||
           (line.second.platforms.empty() ? !entry->second.platforms.empty()
                                          : !std::ranges::all_of(line.second.platforms, is_listed));
  });
  return issue;
}

IssueChanges find_changes(const IssueMemory& memory, bool open, const IssueReading& reading) {
  auto agreed = memory.agreed.value_or(IssueState{});
  const IssueState issue{open, reading.claim.value_or(agreed.claim)};
  if (memory.proposed && issue.open == memory.proposed->open) agreed.open = issue.open;
  if (memory.proposed && issue.claim == memory.proposed->claim) agreed.claim = issue.claim;
  return {!memory.agreed, agreed, issue, reading.mistakes};
}

bool is_close_by_merge(TimePoint merged, TimePoint closed, TimePoint changed_before) {
  return merged > changed_before && std::chrono::abs(closed - merged) <= std::chrono::minutes{1};
}

std::vector<std::string> remarks_on(const MergeClaim& claim) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> remarks;
  const auto tell_of = [&](const std::vector<MergeClaim::Entry>& entries, std::string_view state) {
    for (const auto& [name, platforms, by_hand] : std::span{entries}.first(std::min(entries.size(), most_named)))
      remarks.push_back(
          fmt::format("{} on {}: {}", state, platforms.empty() ? "all platforms" : join(platforms, ", "), quote(name)));
    if (entries.size() > most_named) remarks.push_back(fmt::format("{}: {} more", state, entries.size() - most_named));
  };
  if (!claim.unproved.empty())
    remarks.emplace_back("A merge closed this issue. That is a claim, so only what it has proved is enabled");
  tell_of(claim.proved, "Proved and enabled");
  tell_of(claim.unproved, "Not proved, and still disabled");
  if (claim.unproved.empty()) return remarks;
  remarks.emplace_back(
      std::ranges::all_of(claim.unproved, &MergeClaim::Entry::by_hand)
          ? "To enable the rest, close this issue by hand"
          : "The rest is released after enough passes, or by a proof. To enable it now, close this issue by hand");
  return remarks;
}

// Besides its author, only those who may write can edit an issue. Others can also close and reopen it.
AcceptedChanges accept_changes(const IssueChanges& changes, const TrackerUser& editor, const TrackerUser& closer) {
  AcceptedChanges accepted;
  const auto allows = [&](const TrackerUser& user) {
    if (user.may_write) {
      accepted.by = user.stands_in && !changes.is_new ? "someone with write access" : user.name;
    } else {
      accepted.remarks.push_back(
          fmt::format("{} has no write access here, so that changes nothing on the disable list", quote(user.name)));
    }
    return user.may_write;
  };
  auto state = changes.agreed;
  if (changes.is_edited() && allows(editor)) {
    state.claim = changes.issue.claim;
    accepted.remarks = changes.mistakes;
    accepted.has_mistakes = !changes.mistakes.empty();
  }
  if (changes.is_new && (!editor.may_write || state.claim == Claim{})) return accepted;
  if (changes.is_new || (changes.is_closed_or_reopened() && allows(closer))) state.open = changes.issue.open;
  accepted.state = std::move(state);
  return accepted;
}

std::vector<ClaimEdit> edits_between(const IssueState& before, const IssueState& after, const Claim& listed,
                                     bool has_mistakes) {
  // Closing also enables what the list has gained and the issue does not show yet.
  const auto closed = before.open && !after.open ? listed.tests : Claim{}.tests;
  auto names = closed;
  for (const auto* state : {&before, &after}) names.insert(state->claim.tests.begin(), state->claim.tests.end());
  std::vector<ClaimEdit> edits;
  for (const auto& [name, scope] : names) {
    ClaimEdit edit{name, scope_in(before, name), scope_in(after, name), after.open && has_mistakes};
    if (edit.before != edit.after || closed.contains(name)) edits.push_back(std::move(edit));
  }
  return edits;
}

std::vector<std::string> remarks_owed(std::vector<std::string> owed, std::vector<std::string> remarks,
                                      bool took_effect) {
  if (took_effect && remarks.empty()) remarks.emplace_back("This has taken effect. Close the issue to undo it");
  for (auto& remark : remarks) {
    if (owed.size() < most_remarks && std::ranges::count(owed, remark) == 0) owed.push_back(std::move(remark));
  }
  return owed;
}

WantedIssue wanted_issue(const IssueState& agreed, const std::optional<Claim>& claim, const Claim& listed,
                         bool has_mistakes) {
  if (!agreed.claim.job.empty()) return {agreed};
  // A title that a person has made into something else is left to them.
  if (listed.tests.empty() || !claim) return {{!listed.tests.empty(), agreed.claim}};
  return {{true, listed}, listed != *claim || has_mistakes};
}

}  // namespace deflake::detectors
