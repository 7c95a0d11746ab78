#pragma once

#include "model/flakes/past_failure.hpp"
#include "model/projects/settings.hpp"
#include "model/quarantine/quarantine.hpp"

namespace deflake::detectors {

// A test that has just gained a flake on a platform.
struct Candidate {
  const Quarantine& quarantine;  // Blank, with the id 0, if it was never listed.
  const std::string& platform;
  std::span<const PastFailure> flakes;  // On that platform.
  TimePoint project_time;
};

// The decision to disable, widen or reopen, if its flakes call for one.
std::optional<Decision> consider_disabling(const Candidate& candidate, const Settings& settings);

// The start of the window in which flakes count.
TimePoint window_start(TimePoint project_time, const Settings& settings);

}  // namespace deflake::detectors
