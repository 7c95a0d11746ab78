#include "detectors/pytorch/imported.hpp"

#include <unordered_map>

#include "model/pytorch/naming.hpp"

namespace deflake::detectors {

std::map<std::size_t, std::set<TestId>> tests_of_imported(std::span<const Listing> listings,
                                                          const std::string& platform,
                                                          std::span<const Execution> executions,
                                                          std::span<const TestId> ids) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_name;
  for (std::size_t index = 0; index < listings.size(); ++index) {
    const auto& listing = listings[index];
    if (listing.origin == Origin::imported && listing.covers(platform)) by_name[listing.test.name].push_back(index);
  }
  if (by_name.empty()) return {};

  std::map<std::size_t, std::set<TestId>> matched;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const auto& test = executions[at];
    for (const auto name : {test.name, generic_name(test.name)}) {
      const auto found = by_name.find(name);
      for (const auto index : found == by_name.end() ? std::span<const std::size_t>{} : found->second) {
        if (matches_as_pytorch(listings[index].test, test.suite, test.name)) matched[index].insert(ids[at]);
      }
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
