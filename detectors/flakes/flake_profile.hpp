#pragma once

#include "model/flakes/flake_profile.hpp"
#include "model/flakes/past_failure.hpp"
#include "model/projects/project.hpp"
#include "model/quarantine/quarantine.hpp"

namespace deflake::detectors {

// What the test's flakes on any platform say about a failure on this platform and change.
// `quarantine` is blank if the test was never listed.
FlakeProfile profile_of(std::span<const PastFailure> flakes, const Quarantine& quarantine, const std::string& platform,
                        const Change& change, const Project& project);

}  // namespace deflake::detectors
