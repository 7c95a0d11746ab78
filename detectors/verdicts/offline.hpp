#pragma once

#include "model/runs/report.hpp"
#include "model/verdicts/client_list.hpp"
#include "model/verdicts/verdict.hpp"

namespace deflake::detectors {

// Of each, its suite, its name, and where in the run it ran.
using RanTests = std::set<std::array<std::string, 3>>;
RanTests tests_that_ran(const Report& report);

// The verdict by the server's own rules, knowing only this run, the list, and the tests of the job's last whole run.
// Without a list, pass one that is empty and stale. Nothing is stored, so its tests have no ids.
// `open` are the findings that the job has to answer for.
RunAnswer judge_offline(const Run& run, const Report& report, const ClientList& list,
                        const std::optional<RanTests>& usual = std::nullopt, std::span<const DoorFinding> open = {});

}  // namespace deflake::detectors
