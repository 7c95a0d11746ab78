#include "bot/owner_work.hpp"

#include "bot/issue_memory.hpp"
#include "bot/wording.hpp"
#include "service/trackers/owner_news.hpp"

namespace deflake::bot {
namespace {

// Empty for a team, unless the config names who stands for it.
std::string user_for(const TrackerConfig& config, const std::string& owner) {
  if (const auto named = config.assignees.find(to_lower(owner)); named != config.assignees.end()) return named->second;
  return contains(owner, "/") ? "" : owner.substr(owner.starts_with('@') ? 1 : 0);
}

void assign_to_one(const TrackedProject& project, const Issue& issue, const Owners& owners) {
  constexpr int most_to_try = 5;
  int tried = 0;
  for (const auto& owner : owners) {
    const auto user = user_for(project.config, owner);
    try {
      if (!user.empty() && (++tried > most_to_try || project.forge.assign(issue, user))) return;
    } catch (const DeliveryError& error) {
      // The issue serves without an assignee, where the token lacks the right.
      if (error.reach == DeliveryError::Reach::channel) throw;
    }
  }
}

}  // namespace

void reach_owners(const TrackedProject& project, const Issue& issue, IssueMemory& memory) {
  std::vector<Test> tests;
  for (auto& listing : service::listings_of_issue(project.service, project.call(), project.link_to(issue.number)))
    tests.push_back(std::move(listing.test));
  Owners owners;
  for (auto& of_test : service::owners_of_tests(project.service, project.call(), tests)) owners.merge(of_test);
  auto said = memory.said;
  const auto untold = detectors::owners_to_tell(owners, issue.body, said);
  if (said == memory.said) return;
  remember(project.outbox, issue.number, memory);  // The issue has changed, whatever now becomes of this.
  if (!issue.is_assigned) assign_to_one(project, issue, owners);
  if (const auto text = owners_comment(untold); !text.empty()) {
    const Thread thread{Thread::Kind::issue, issue.number};
    const auto mark = fmt::format("owners/{:016x}", digest_of(text).low);
    const auto has_told = [&](const Comment& comment) { return has_mark(comment.body, mark); };
    if (std::ranges::none_of(project.forge.own_comments(thread), has_told))
      project.forge.comment(thread, with_marks(text, {mark}));
  }
  memory.said = std::move(said);
}

std::vector<Listing> take_new_owners(const ProjectContext& project, const service::Outbox& outbox,
                                     OutboxChange& change) {
  const auto file = service::owners_file(project.service, project.call());
  const auto now = file.root + "\n" + file.content;
  const auto known = outbox.note("owners");
  if (known == now) return {};
  change.notes["owners"] = now;
  if (known.empty()) return {};
  const auto end = known.find('\n');
  return service::entries_with_new_owners(project.service, project.call(),
                                          {known.substr(end + 1), known.substr(0, end)});
}

void notice_new_owners(const TrackedProject& project, OutboxChange& change, TimePoint now) {
  for (const auto& listing : take_new_owners(project, project.outbox, change)) {
    if (listing.issue && detectors::concerns_tracker(listing, project.config.policy))
      change.added.push_back({TaskKind::issue, *listing.issue, "", now});
  }
}

}  // namespace deflake::bot
