#pragma once

#include "model/projects/settings.hpp"
#include "model/runs/failure.hpp"

namespace deflake::detectors {

struct MassFailure {
  std::vector<std::size_t> members;  // Indexes into the run's failures. The first has the commonest signature.
};

// The mass failures among the failures of one run: each group with one signature, and then all the rest if they are
// far more than the job's earlier runs had.
std::vector<MassFailure> find_mass_failures(std::span<const Failure> failures, std::span<const RunSize> earlier,
                                            const Settings& settings);

}  // namespace deflake::detectors
