#include "model/projects/settings_help.hpp"

#include <array>

namespace deflake {

std::span<const SettingHelp> settings_help() {
  static constexpr auto all = std::to_array<SettingHelp>({
      {"The project", "description", "Shown at the top of the project's page"},
      {"The project", "public", "Anyone may read the project, without a token"},
      {"The project", "trunk_branches", "The branches that are trunk, as globs"},
      {"The project", "platform_aliases",
       R"(From a glob to the platform that it stands for, such as {"ubuntu-*": "linux"})"},
      {"The project", "job_rules",
       R"(Give a run's platform, variant and isolated from its job's name, such as [{"job": "rocm", "platform": "rocm"}])"},
      {"The project", "silence_hours", "How long a platform may go without a run before it counts as silent"},
      {"The project", "secret_patterns",
       "RE2 patterns for secrets of your own. Readers can see them, so describe a shape"},
      {"The project", "retention_days", "The days with runs whose detail is kept, or none to keep all"},
      {"The project", "totals_days", "The days of daily totals that are kept"},
      {"The list", "advisory", "Every automatic listing waits for approval"},
      {"The list", "quarantine_max_days", "The age at which an entry is overdue. It stands out, and stays on the list"},
      {"The list", "never_disable",
       "Tests that are never listed: globs of names, or objects with suite, name and file"},
      {"The list", "always_disable",
       "Tests that are kept on the list: objects with suite, name, file, platforms and reason"},
      {"The list", "window_days", "How long a flake counts"},
      {"The list", "disable_flakes", "The flakes that list a test, if one was on trunk"},
      {"The list", "disable_branches", "The different changes whose flakes list a test, if none was on trunk"},
      {"The list", "hold_quarantines", "More new entries than this within hold_minutes wait for a person"},
      {"The list", "hold_minutes", "The time in which new entries count toward hold_quarantines"},
      {"The list", "absent_days", "The days with runs after which an absent test's entry closes"},
      {"Verdicts", "failure_budget",
       "A job is ok with this many failed tests that nothing excuses. Problems still fail it"},
      {"Verdicts", "infrastructure_patterns",
       "Errors that are the machine's fault: objects with name, an RE2 pattern, and whether to excuse it"},
      {"Verdicts", "default_infrastructure_patterns",
       "Also use the patterns for a full disk, a lost GPU, DNS and lack of memory. None of them excuses"},
      {"Verdicts", "incident_tests", "The fewest tests in an incident"},
      {"Verdicts", "incident_factor", "How many times its usual failures make a job's run an incident"},
      {"Verdicts", "incident_hours", "How near in time another commit's incident makes one the machine's fault"},
      {"Verdicts", "short_run_share",
       "Where shards move tests about, the share of its usual number below which one is cut short"},
      {"Verdicts", "known_flake_chance",
       "The least chance of a run of failures that is still taken for the known flake"},
      {"Verdicts", "mismatch_factor", "How many times the worst numeric error seen is no longer that flake"},
      {"Verdicts", "broken_chance",
       "The least chance of failures on several commits or platforms that a flake rate still explains"},
      {"Verdicts", "broken_commits", "The fewest trunk commits in a row on which a broken test fails outright"},
      {"Verdicts", "broken_retry_commits", "The fewest on which one fails at the first try"},
      {"The door", "door_rate", "The failure rate that the door looks for in a new or edited test"},
      {"The door", "door_share", "Its budget, as a share of the job's length"},
      {"The door", "door_min_seconds", "The least of that budget"},
      {"The door", "door_max_seconds", "The most of that budget. 0 shuts the door"},
      {"The door", "door_trunk_runs", "The runs of trunk without a failure that show a test was not flaky before"},
      {"Release", "release_min_passes", "The shortest streak of passes that releases a test"},
      {"Release", "release_max_passes", "The longest that is ever asked for"},
      {"Release", "release_hours", "The least time that the streak spans"},
      {"Release", "release_odds", "How much likelier the streak must be for a fixed test than for one that is not"},
      {"Release", "release_quantile", "The quantile of a test's flake rate that the streak is worked out from"},
      {"Release", "release_prior_runs", "The runs without a flake that are added to its record, for that rate"},
      {"Release", "release_min_rate", "The lowest that the rate is taken to be"},
      {"Release", "release_reopen_share", "How much each reopening adds to the streak"},
  });
  return all;
}

}  // namespace deflake
