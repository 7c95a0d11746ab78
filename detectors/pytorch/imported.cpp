#include "detectors/pytorch/imported.hpp"

namespace deflake::detectors {

std::map<std::size_t, std::set<TestId>> tests_of_imported(const Patterns& patterns, const std::string& platform,
                                                          std::span<const Execution> executions,
                                                          std::span<const TestId> ids) {
  const auto counts = [&](const Listing& listing) {
    return listing.origin == Origin::imported && listing.covers(platform);
  };
  std::map<std::size_t, std::set<TestId>> matched;
  if (std::ranges::none_of(patterns.all(), counts)) return matched;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    for (const auto index : patterns.matching(executions[at].suite, executions[at].name, executions[at].file)) {
      if (counts(patterns.all()[index])) matched[index].insert(ids[at]);
    }
  }
  return matched;
}

bool needs_own_entry(Listing& listing, std::span<const Listing> patterns, const std::string& platform) {
  for (const auto& other : patterns) {
    if (other.match != Match::pytorch || !other.matches(listing.test)) continue;
    if (other.covers(platform)) return false;
    if (listing.issue) continue;
    listing.issue = other.issue;
    listing.issue_url = other.issue_url;
  }
  return true;
}

}  // namespace deflake::detectors
