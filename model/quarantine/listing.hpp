#pragma once

#include <array>

#include "model/quarantine/track_record.hpp"
#include "model/runs/platform.hpp"
#include "model/runs/test.hpp"
#include "model/trackers/issue_name.hpp"

namespace deflake {

enum class Match { exact, pattern, pytorch };
constexpr auto names_of(Match /*unused*/) { return std::to_array<std::string_view>({"exact", "pattern", "pytorch"}); }

enum class Origin { automatic, manual, imported };
constexpr auto names_of(Origin /*unused*/) { return std::to_array<std::string_view>({"auto", "manual", "import"}); }

// Which failures of its tests an entry excuses.
enum class Excuses { every_failure, every_failure_until_it_flakes, known_flakes };
constexpr auto names_of(Excuses /*unused*/) {
  return std::to_array<std::string_view>({"every_failure", "every_failure_until_it_flakes", "known_flakes"});
}

// Why and for how long a platform is listed.
struct Terms {
  std::string reason;
  std::optional<TimePoint> until;
  bool only_flakes = false;  // It excuses no more than an automatic entry would.

  friend bool operator==(const Terms&, const Terms&) = default;
};

// The part of a quarantine that a person asked for.
struct ManualListing {
  Platforms platforms;  // Empty means all.
  Platforms except;
  std::optional<TimePoint> until;

  bool covers(const std::string& platform) const;
  friend bool operator==(const ManualListing&, const ManualListing&) = default;
};

// What the disable list shows of a quarantine.
// A person's platforms are kept apart from the automatic ones, because only the former may excuse every failure.
struct Listing {
  QuarantineId id;
  Match match = Match::exact;
  Test test;  // The id is 0 unless the match is exact. In a pattern, suite, name and file are globs.
  Origin origin = Origin::automatic;
  std::optional<ManualListing> manual;
  Platforms automatic;
  std::optional<std::int64_t> issue;
  std::string issue_url;
  std::string reason;
  TimePoint since;
  bool only_flakes = false;  // The person wants no more excused than an automatic entry would.
  // `reason`, `only_flakes` and the manual part's `until` are the usual terms. These platforms have others.
  std::map<std::string, Terms> own_terms;          // Among a person's.
  std::map<std::string, std::string> own_reasons;  // Among the automatic ones.
  // Filled in where a reader asks. They change by themselves, so they are no part of the list's versions.
  std::optional<std::vector<Progress>> progress;
  std::optional<Owners> owners;
  bool overdue = false;

  // What "Fixes #N" names: its issue, or without one its id.
  std::int64_t number() const { return issue.value_or(id.value); }
  IssueName issue_name() const { return {issue_key_in(issue_url), number()}; }
  bool is_fixed_by(const std::vector<std::int64_t>& fixes) const { return std::ranges::count(fixes, number()) > 0; }
  TestPattern pattern() const { return {test.suite, test.name, test.file}; }
  bool is_open() const { return manual || !automatic.empty(); }
  Terms usual_terms() const { return {reason, manual ? manual->until : std::nullopt, only_flakes}; }
  // On "", what holds for the entry as a whole: it lasts as long, and excuses as much, as any of a person's platforms.
  Terms terms_on(const std::string& platform) const;
  Excuses excuses_on(const std::string& platform) const;
  std::optional<TimePoint> next_expiry() const;
  bool covers(const std::string& platform) const;
  bool matches(const Test& other) const;
  bool matches(std::string_view suite, std::string_view name, std::string_view file) const;  // Unless it is exact.
  Platforms platforms() const;  // Empty means all, for an open listing.
  Platforms except_platforms() const;
  std::optional<ManualListing> scope() const;  // Those two, or nullopt where it is closed.
};

struct DisableList {
  std::int64_t version = 0;
  std::vector<Listing> items;
  std::vector<std::string> warnings;
  bool stale = false;    // The database is unreachable or cannot be written, and this is the best that is known.
  std::string platform;  // Whose it is, if of one alone.
};

}  // namespace deflake
