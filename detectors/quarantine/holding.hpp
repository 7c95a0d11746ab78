#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/projects/settings.hpp"
#include "model/quarantine/decision.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/runs/run.hpp"

// Listings that wait for a person, and the alert that a job ran a listed test.
namespace deflake::detectors {

// Makes an earned listing wait, and returns the `held` decision, if the project only takes proposals or has had
// `recent_quarantines` too many.
std::optional<Decision> hold_if_needed(Quarantine& quarantine, const Decision& decision,
                                       std::int64_t recent_quarantines, TimePoint time, const Settings& settings);

// A decision for each platform that was waiting.
std::vector<Decision> approve(Quarantine& quarantine, TimePoint time);
std::vector<Decision> reject(Quarantine& quarantine, const ReleaseMark& mark, const std::string& reason);

// `was_listed` is whether the version of the list that the job used had the test, if the job named one.
Decision describe_ignoring(const Run& run, std::optional<bool> was_listed);

}  // namespace deflake::detectors
