#pragma once

#include <string>
#include <vector>

#include "model/flakes/flaky_test.hpp"
#include "model/page.hpp"
#include "model/projects/access.hpp"
#include "model/quarantine/decision.hpp"
#include "model/runs/incident.hpp"
#include "model/runs/test.hpp"
#include "model/verdicts/verdict.hpp"
#include "service/service.hpp"

// Use cases that only read.
namespace deflake::service {

// Those that `reader` may read.
std::vector<ProjectSummary> list_projects(const Service& service, const Identity& reader);

// The cursor of the page is for parse_flaky_cursor.
Result<Page<FlakyTest>> list_flaky(const Service& service, const Call& call, const FlakyQuery& query);
std::optional<FlakyTest> parse_flaky_cursor(const std::string& cursor);

Result<Page<Decision>> list_decisions(const Service& service, const Call& call, DecisionQuery query,
                                      const PageRequest& page);
Result<Page<Incident>> list_incidents(const Service& service, const Call& call, const PageRequest& page);
Result<Page<Run>> list_runs(const Service& service, const Call& call, RunQuery query, const PageRequest& page);
Result<RunAnswer> get_run(const Service& service, const Call& call, RunId id);
Result<Page<Test>> list_tests(const Service& service, const Call& call, const std::string& text,
                              const PageRequest& page);

}  // namespace deflake::service
