#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/failure.hpp"
#include "model/settings.hpp"

namespace deflake::detectors {

struct MassFailure {
  std::vector<std::size_t> members;  // Indexes into the run's failures. The first has the commonest signature.
};

// The mass failures among the failures of one run.
std::vector<MassFailure> find_mass_failures(std::span<const Failure> failures, const Settings& settings);

}  // namespace deflake::detectors
