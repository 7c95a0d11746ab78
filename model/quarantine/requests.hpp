#pragma once

#include "model/quarantine/decision.hpp"
#include "model/quarantine/listing.hpp"

namespace deflake {

// Empty text filters nothing.
struct HeldQuery {
  std::string platform;
  std::string owner;
  std::string text;
};

// A person's approval or rejection.
struct HeldRequest {
  std::set<QuarantineId> ids;
  bool all = false;
  std::string reason;
};

// What a person's request came to.
struct ListChange {
  Listing listing;
  std::vector<Decision> decisions;
  std::vector<std::string> warnings;
};

// A person's request to enable many at once.
struct EnableRequest {
  std::set<QuarantineId> ids;
  std::string platform;  // Empty for all.
  std::string reason;
};

// A person's request to disable.
struct DisableRequest {
  Match match = Match::exact;
  Test test;
  Platforms platforms;
  std::string reason;
  std::optional<TimePoint> until;
  std::optional<std::int64_t> issue;
  bool only_flakes = false;
  std::string issue_key;  // Where the issue was named by one.
};

}  // namespace deflake
