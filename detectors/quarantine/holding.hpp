#pragma once

#include "model/projects/settings.hpp"
#include "model/quarantine/quarantine.hpp"

// Listings that wait for a person.
namespace deflake::detectors {

// Makes an automatic listing wait, and returns the `held` decision, if the project only takes proposals or has had
// `recent_quarantines` too many.
std::optional<Decision> hold_if_needed(Quarantine& quarantine, const Decision& decision,
                                       std::int64_t recent_quarantines, TimePoint time, const Settings& settings);

// A decision for each platform that was waiting.
std::vector<Decision> approve(Quarantine& quarantine, TimePoint time);
std::vector<Decision> reject(Quarantine& quarantine, const ReleaseMark& mark, const std::string& reason);

}  // namespace deflake::detectors
