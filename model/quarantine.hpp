#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/decision.hpp"
#include "model/ids.hpp"
#include "model/test.hpp"
#include "model/time.hpp"
#include "model/watch.hpp"

namespace deflake {

using Platforms = std::set<std::string>;

enum class Match { exact, pattern, pytorch };
constexpr auto names_of(Match /*unused*/) { return std::to_array<std::string_view>({"exact", "pattern", "pytorch"}); }

enum class Origin { automatic, manual, imported };
constexpr auto names_of(Origin /*unused*/) { return std::to_array<std::string_view>({"auto", "manual", "import"}); }

// The part of a quarantine that a person asked for.
struct ManualListing {
  Platforms platforms;  // Empty means all.
  Platforms except;
  std::optional<TimePoint> until;

  bool covers(const std::string& platform) const;
  friend bool operator==(const ManualListing&, const ManualListing&) = default;
};

// What the disable list shows of a quarantine.
// A person's platforms are kept apart from those earned on evidence, because only the former excuse every failure.
struct Listing {
  QuarantineId id = 0;
  Match match = Match::exact;
  Test test;  // The id is 0 unless the match is exact. In a pattern, suite, name and file are globs.
  Origin origin = Origin::automatic;
  std::optional<ManualListing> manual;
  Platforms earned;
  std::optional<std::int64_t> issue;
  std::string issue_url;
  std::string reason;
  TimePoint since;
  // Filled in where a reader asks. They change by themselves, so they are no part of the list's versions.
  std::optional<std::vector<Progress>> progress;
  std::optional<Owners> owners;

  // What "Fixes #N" names: its issue, or without one its id.
  std::int64_t number() const { return issue.value_or(id); }
  bool is_fixed_by(const std::vector<std::int64_t>& fixes) const { return std::ranges::count(fixes, number()) > 0; }
  TestPattern pattern() const { return {test.suite, test.name, test.file}; }
  bool is_open() const { return manual || !earned.empty(); }
  bool covers(const std::string& platform) const;
  bool matches(const Test& other) const;
  bool matches(std::string_view suite, std::string_view name, std::string_view file) const;  // Unless it is exact.
  Platforms platforms() const;  // Empty means all, for an open listing.
  Platforms except_platforms() const;
  std::optional<ManualListing> scope() const;  // Those two, or nullopt where it is closed.
};

// What stands for an entry's test in its watches. An imported one has no test, and takes its own id, negated.
inline TestId watch_key(const Listing& listing) {
  return listing.match == Match::exact ? listing.test.id : -listing.id;
}

// How far the project had come when a platform was released. Only what follows can reopen it.
struct ReleaseMark {
  CommitId last_commit = 0;
  TimePoint time;
};

enum class HoldCause { burst, advisory };
constexpr auto names_of(HoldCause /*unused*/) { return std::to_array<std::string_view>({"burst", "advisory"}); }

// A listing that was earned, and waits for a person.
struct Hold {
  HoldCause cause = HoldCause::burst;
  std::string reason;
  Evidence evidence;
  TimePoint since;
};

// A numbered entry of the disable list, open or closed, with what its life cycle remembers.
struct Quarantine {
  Listing listing;
  std::set<SignatureId> signatures;             // Those it was ever listed for.
  std::map<std::string, ReleaseMark> releases;  // By platform; "" stands for every other platform.
  std::map<std::string, ReleaseMark> rejections;
  std::map<std::string, Hold> held;
  Platforms ignored_on;        // Where `ignored` has been said since it was listed.
  bool from_settings = false;  // `always_disable` keeps it open.
  std::string imported_as;     // What the last import said of it.
};

struct HeldQuarantine {
  QuarantineId id = 0;
  Test test;
  std::map<std::string, Hold> platforms;
};

// A person's approval or rejection.
struct HeldRequest {
  std::set<QuarantineId> ids;
  bool all = false;
  std::string reason;
};

struct DisableList {
  std::int64_t version = 0;
  std::vector<Listing> items;
  std::vector<std::string> warnings;
  bool stale = false;  // The database is away, and this is the last list that the server knew.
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
};

}  // namespace deflake
