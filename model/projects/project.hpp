#pragma once

#include "model/projects/settings.hpp"

namespace deflake {

struct Project {
  ProjectId id;
  std::string name;
  Settings settings;
  TimePoint settings_since;        // When this server started, if there may be others. It is not stored.
  std::string overrides;           // The JSON object of the settings that were set through the API.
  std::int64_t list_settings = 0;  // A hash of the settings that the list was last made to follow.
  TimePoint list_settings_since;   // When the server that had those settings started.
  std::int64_t changed = 0;        // A stamp that each write transaction renews.
  // That of the newest trusted run. Windows run on it, so that replayed history gives the same decisions.
  TimePoint time;
  std::int64_t days = 0;  // How many have had runs.
  std::int64_t runs = 0;
  std::int64_t list_version = 0;
  std::int64_t patterns_version = 0;  // The list's, when an entry that is not exact last changed.
  std::int64_t patterns_matched = 0;  // The last of those for which the tests of each pattern were stored.
  std::int64_t last_place = 0;        // Of trunk's newest commit.
  RunId first_with_branch;  // The first trusted run that named a branch. From then on, a run without one is not trunk.

  RunId expired_run;     // The runs up to this one have lost their detail.
  TimePoint kept_since;  // All of those ran before this.
  std::int64_t tests_dropped = 0;
  TestId last_test_of_old_spelling;  // An earlier release named the tests up to this one.

  // The last ids given out. They are taken inside the project's write transaction.
  RunId last_run;
  TestId last_test;
  TestSetId last_test_set;
  CommitId last_commit;
  QuarantineId last_quarantine;
  DecisionId last_decision;
  IncidentId last_incident;
};

struct ProjectSummary {
  std::string name;
  std::int64_t runs = 0;
  std::optional<TimePoint> last_run;  // Project time.
  std::int64_t disabled = 0;
  std::int64_t held = 0;
};

enum class EventKind { restored, project_deleted };
constexpr auto names_of(EventKind /*unused*/) {
  return std::to_array<std::string_view>({"restored", "project_deleted"});
}

// An item of the server's own log, for what no project's can hold.
struct Event {
  EventKind kind = EventKind::restored;
  std::string project;  // Empty for all.
  std::string by;
  std::string reason;
  TimePoint time;
};

// A project's CODEOWNERS.
struct OwnersFile {
  std::string content;
  std::string root;  // The repository's folder from which the paths in reports start.

  // What reading it gave.
  std::int64_t rules = 0;
  std::vector<std::string> warnings;
};

}  // namespace deflake
