#pragma once

#include "model/page.hpp"
#include "model/verdicts/verdict.hpp"
#include "service/service.hpp"

// What uploads have left behind, read a page at a time.
namespace deflake::service {

Result<Page<Decision>> list_decisions(const Service& service, const Call& call, DecisionQuery query,
                                      const PageRequest& page);
Result<Page<Incident>> list_incidents(const Service& service, const Call& call, const PageRequest& page);
Result<Page<Run>> list_runs(const Service& service, const Call& call, RunQuery query, const PageRequest& page);
Result<RunAnswer> get_run(const Service& service, const Call& call, RunId id,
                          std::optional<std::int64_t> most_of_a_cause = {}, bool with_advice = false);

}  // namespace deflake::service
