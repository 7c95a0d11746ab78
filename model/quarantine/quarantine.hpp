#pragma once

#include "model/quarantine/decision.hpp"
#include "model/quarantine/listing.hpp"

namespace deflake {

// How far the project had come when a platform was released. Only what follows can reopen it.
struct ReleaseMark {
  CommitId last_commit;
  TimePoint time;
};

enum class HoldCause { burst, advisory };
constexpr auto names_of(HoldCause /*unused*/) { return std::to_array<std::string_view>({"burst", "advisory"}); }

// An automatic listing that waits for a person.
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

// A renamed test's merge into its successor, with the entries that the two had before.
struct Merge {
  TestId test;
  TestId into;
  std::optional<Quarantine> its_entry;  // Also absent where an early release made the merge.
  std::optional<Quarantine> other_entry;
};

struct HeldQuarantine {
  QuarantineId id;
  Test test;
  std::map<std::string, Hold> platforms;
};

}  // namespace deflake
