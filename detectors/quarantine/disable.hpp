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

// A commit from before a release still has the fault, however late its results arrive.
bool follows(const PastFailure& flake, const ReleaseMark& release);
// Whether one of the flakes is trunk's, with a signature that the test was listed for.
bool recurs_on_trunk(std::span<const PastFailure> flakes, const Quarantine& quarantine);
// Whether any window has had enough of these flakes of one platform.
bool ever_called_for_disable(std::span<const PastFailure> flakes, const Settings& settings);

// The start of the window in which flakes count.
TimePoint window_start(TimePoint project_time, const Settings& settings);

}  // namespace deflake::detectors
