#pragma once

#include "model/quarantine/quarantine.hpp"
#include "model/runs/report.hpp"
#include "service/service.hpp"

// Steps that change the disable list, inside another use case's write transaction.
namespace deflake::service {

struct Author {
  Actor actor;
  TimePoint time;
  std::optional<RunId> run;
};

// The rules, acting on an upload.
Author by_rules(const Transaction& db, const Run& run);

void log_decision(Transaction& db, Decision& decision, const Author& author);

// Saves a quarantine and logs the decisions that changed it. Returns them as logged.
std::vector<Decision> save_and_log(Transaction& db, Quarantine& quarantine, std::vector<Decision> decisions,
                                   const Author& author);

// Disables, widens, reopens or holds those of `tests` whose flakes now call for it on the platform.
void list_flaky_tests(Transaction& db, const std::string& platform, const std::set<TestId>& tests,
                      const Author& author);

// Says once for each entry that a job which skips listed tests ran one of its tests. `ids` has each execution's test.
void report_ignored_listings(Transaction& db, const Run& run, const Report& report, std::span<const TestId> ids);

ReleaseMark release_mark(const Project& project);

}  // namespace deflake::service
