#pragma once

#include "model/projects/settings.hpp"
#include "model/runs/failure.hpp"

namespace deflake::detectors {

struct MassFailure {
  std::vector<std::size_t> members;      // Indexes into the run's failures. The first has the commonest signature.
  std::vector<Failure> of_other_shards;  // With that signature, where only they make it a mass failure.
};

// The mass failures among the failures of one run: each group with one signature, and then all the rest if they are
// far more than the job's earlier runs had. A small shard has few failures, so those of the job's other shards count
// too.
std::vector<MassFailure> find_mass_failures(std::span<const Failure> failures, std::span<const EarlierRun> earlier,
                                            const Settings& settings, std::span<const Failure> of_other_shards = {});

// Whether some of the failures are too few by themselves, so that those of the other shards can matter.
bool may_need_other_shards(std::span<const Failure> failures, const Settings& settings);

}  // namespace deflake::detectors
