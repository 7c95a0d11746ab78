#include "detectors/trackers/owner_news.hpp"

#include "util/text.hpp"

namespace deflake::detectors {

std::int64_t week_of(TimePoint time) {
  // The epoch was a Thursday.
  return std::chrono::floor<std::chrono::weeks>(time + std::chrono::days{3}).time_since_epoch().count();
}

void WeeklyDigests::add(const Decision& decision, const Owners& owners) {
  if (decision.action == Action::disable || decision.action == Action::reopen)
    add_to(&WeeklyDigest::listed, decision.test, owners);
  if (decision.action == Action::enable && decision.evidence.contains("passes"))
    add_to(&WeeklyDigest::fixed, decision.test, owners);
}

void WeeklyDigests::add_overdue(const Listing& listing, const Owners& owners) {
  add_to(&WeeklyDigest::overdue, listing.test, owners);
}

void WeeklyDigests::add_to(std::set<std::string> WeeklyDigest::*part, const Test& test, const Owners& owners) {
  for (const auto& owner : owners.empty() ? Owners{"none"} : owners)
    (by_owner[owner].*part).insert(join_present({test.suite, test.name}, "::"));
}

Owners owners_to_tell(const Owners& owners, std::string_view body, std::set<std::string>& said) {
  std::set<std::string_view> named;
  while (!body.empty()) {
    if (auto line = take_line(body); consume(line, "cc ")) {
      for (const auto name : split(line, " ")) named.insert(name);
    }
  }
  Owners untold;
  for (const auto& owner : owners) {
    if (said.insert("owner " + owner).second && !named.contains(owner)) untold.insert(owner);
  }
  return untold;
}

}  // namespace deflake::detectors
