#pragma once

#include <span>

#include "model/failure.hpp"
#include "model/project.hpp"
#include "model/quarantine.hpp"

namespace deflake::detectors {

// What the test's flakes on any platform say about a failure on this platform and change.
// `quarantine` is blank if the test was never listed.
FlakeProfile profile_of(std::span<const PastFailure> flakes, const Quarantine& quarantine, const std::string& platform,
                        const Change& change, const Project& project);

}  // namespace deflake::detectors
