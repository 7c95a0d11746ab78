#pragma once

#include <map>

#include "model/runs/run.hpp"
#include "model/runs/test.hpp"

namespace deflake {

// An error that is the machine's fault and no test's.
struct InfrastructurePattern {
  std::string name;
  std::string pattern;  // RE2, searched for in a failure's message and trace.
  bool excuse = false;
};

// Tests that the settings keep on the disable list.
struct AlwaysDisabled {
  TestPattern tests;
  std::set<std::string> platforms;  // Empty means all.
  std::string reason;
};

// What a job's name says of its runs. In the platform and the variant, \1 is the pattern's first group.
struct JobRule {
  std::string job;  // RE2, searched for.
  std::string platform;
  std::string variant;
  bool isolated = false;
};

// A project's rules. docs/settings.md lists them, and docs/decisions.md gives their reasons.
struct Settings {
  std::vector<std::string> trunk_branches{"main", "master", "trunk"};  // Globs.
  std::map<std::string, std::string> platform_aliases;                 // From a glob to a platform.
  std::vector<JobRule> job_rules;
  std::vector<std::string> expected_jobs;  // Empty for those that usually report.
  std::vector<std::string> optional_jobs;  // Globs.
  std::vector<TestPattern> never_disable;
  std::vector<AlwaysDisabled> always_disable;
  std::vector<InfrastructurePattern> infrastructure_patterns;
  bool default_infrastructure_patterns = true;
  std::vector<std::string> secret_patterns;  // RE2.
  std::string description;
  bool is_public = false;
  bool advisory = false;
  std::optional<std::int64_t> failure_budget;

  std::int64_t window_days = 14;
  std::int64_t disable_flakes = 2;
  std::int64_t disable_branches = 3;
  std::int64_t hold_quarantines = 50;
  std::int64_t hold_minutes = 60;
  std::int64_t absent_days = 30;
  std::optional<std::int64_t> quarantine_max_days;
  std::int64_t silence_hours = 48;
  std::optional<std::int64_t> retention_days = 90;
  std::int64_t totals_days = 730;

  std::int64_t incident_tests = 20;
  double incident_factor = 5;
  std::int64_t incident_hours = 24;
  double short_run_share = 0.75;

  double known_flake_chance = 0.03;
  double mismatch_factor = 100;
  double broken_chance = 0.001;
  std::int64_t broken_commits = 2;
  std::int64_t broken_retry_commits = 5;

  double door_rate = 0.05;
  double door_share = 0.5;
  std::int64_t door_min_seconds = 60;
  std::int64_t door_max_seconds = 600;
  std::int64_t door_trunk_runs = 3;

  std::int64_t release_min_passes = 30;
  std::int64_t release_max_passes = 1000;
  std::int64_t release_hours = 24;
  std::int64_t release_prior_runs = 30;
  double release_odds = 20'000;
  double release_quantile = 0.1;
  double release_min_rate = 0.003;
  double release_reopen_share = 0.5;

  bool is_trunk(const std::string& branch) const;
  std::string platform_for(const std::string& platform) const;
  std::set<std::string> platforms_for(const std::set<std::string>& platforms) const;
  // Fills in what the run left to the job rules, and follows the platform's alias.
  void apply_job_rules(Run& run) const;
  bool protects(const Test& test) const;
  // An overdue entry only stands out: it stays on the list.
  bool is_overdue(TimePoint listed, TimePoint now) const {
    return quarantine_max_days && now - listed > std::chrono::days{*quarantine_max_days};
  }
};

}  // namespace deflake
