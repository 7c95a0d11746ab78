#pragma once

#include "detectors/verdicts/usual_tests.hpp"
#include "detectors/verdicts/whole_run.hpp"
#include "model/runs/test_set.hpp"
#include "service/service.hpp"

// Which of its job's usual tests a run lacks.
namespace deflake::service {

detectors::Baselines load_baselines(Transaction& db, const Run& run, const detectors::TestsByVariant& ran);

// `answer` has the run and its failures. `earlier` are the newest runs of its job and shard.
detectors::Shortfall shortfall_of(Transaction& db, const RunAnswer& answer, std::span<const RunPart> parts,
                                  std::span<const EarlierRun> earlier);

// What the runs of one job's shards on a commit lack together.
detectors::Shortfall shortfall_of_shards(Transaction& db, const std::vector<RunId>& runs);

// How many tests the runs of this job and shard usually have, or 0.
std::int64_t usual_size_of(Transaction& db, const Run& job);

}  // namespace deflake::service
