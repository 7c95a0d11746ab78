#include "detectors/trackers/grouping.hpp"

#include "detectors/trackers/issue_sync.hpp"
#include "detectors/trackers/news.hpp"
#include "util/digest.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t most_name_bytes = 6000;  // Escaping can make six times as many, and a body holds 65,536.

bool fits_one_issue(const Claim& claim) {
  std::size_t bytes = 0;
  for (const auto& [name, scope] : claim.tests) bytes += name.first.size() + name.second.size();
  return claim.tests.size() <= most_tests_in_issue && bytes <= most_name_bytes;
}

}  // namespace

bool concerns_tracker(const Listing& listing, const IssuePolicy& policy) {
  if (!listing.issue)
    return listing.is_open() && listing.issue_url.empty() && policy.opens_issues && fits_one_issue(claim_of({listing}));
  return listing.issue_url.empty() ||
         equals_ignoring_case(listing.issue_url, policy.issues_url + std::to_string(*listing.issue));
}

// Its file; and its errors, each in the runs that had them, since a common message alone is no common cause.
std::set<std::string> grouping_keys(const QueuedDecision& queued) {
  std::set<std::string> keys;
  if (queued.quarantine.listing.match == Match::pattern) return keys;
  if (const auto& file = queued.quarantine.listing.test.file; !file.empty())
    keys.insert(fmt::format("file/{:016x}", digest_of(file).low));
  if (evidence_in<std::string>(queued.decision, "message").value_or("").empty()) return keys;
  const auto runs = evidence_in<std::vector<std::int64_t>>(queued.decision, "runs");
  for (const auto run : runs.value_or(std::vector<std::int64_t>{})) {
    for (const auto signature : queued.quarantine.signatures) keys.insert(fmt::format("error/{}/{}", signature, run));
  }
  return keys;
}

std::vector<Task> choose_together(const std::vector<QueuedDecision>& due, const IssuePolicy& policy) {
  const auto& first = due.front().quarantine.listing;
  const bool concerns = concerns_tracker(first, policy);
  const auto keys = grouping_keys(due.front());
  const auto is_shared = [&](const std::string& key) { return keys.contains(key); };
  std::vector<Task> chosen;
  std::vector<Listing> group;
  for (const auto& queued : due) {
    const auto& listing = queued.quarantine.listing;
    if (concerns_tracker(listing, policy) != concerns || (concerns && listing.issue != first.issue)) continue;
    if (concerns && first.issue && chosen.size() == most_decisions_in_comment) break;
    if (concerns && !first.issue && std::ranges::count(group, listing.id, &Listing::id) == 0) {
      if (listing.id != first.id && std::ranges::none_of(grouping_keys(queued), is_shared)) continue;
      group.push_back(listing);
      if (!fits_one_issue(claim_of(group))) break;
    }
    chosen.push_back(queued.task);
  }
  return chosen;
}

// An issue about one test takes in others only on its first day, before anyone has begun to work on it.
bool may_join(const IssueMemory& issue, const Claim& tests, TimePoint now) {
  if (!issue.opened || !issue.agreed || !issue.agreed->open) return false;
  auto claim = issue.agreed->claim;
  if (claim.tests.size() == 1 && now - *issue.opened > std::chrono::days{1}) return false;
  claim.tests.insert(tests.tests.begin(), tests.tests.end());
  return fits_one_issue(claim);
}

}  // namespace deflake::detectors
