#pragma once

#include <map>

#include "model/quarantine/decision.hpp"
#include "model/quarantine/listing.hpp"

namespace deflake::detectors {

// What owners are told of their tests.

// Weeks begin on Monday, in UTC.
std::int64_t week_of(TimePoint time);

// The names of one owner's tests.
struct WeeklyDigest {
  std::set<std::string> listed;
  std::set<std::string> overdue;
  std::set<std::string> fixed;  // Released by their passes.
};

// By owner, where there is anything to tell. The tests without one are "none"'s.
class WeeklyDigests {
 public:
  void add(const Decision& decision, const Owners& owners);
  void add_overdue(const Listing& listing, const Owners& owners);

  std::map<std::string, WeeklyDigest> by_owner;

 private:
  void add_to(std::set<std::string> WeeklyDigest::*part, const Test& test, const Owners& owners);
};

// Those of them that an issue can mention or be assigned to, and that it has not told yet. `said` is its memory, and
// comes back with them. A line of its body that begins with "cc" has told those whom it names.
Owners owners_to_tell(const Owners& owners, std::string_view body, std::set<std::string>& said);

}  // namespace deflake::detectors
