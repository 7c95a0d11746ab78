#pragma once

#include "detectors/verdicts/run_health.hpp"
#include "service/service.hpp"
#include "storage/runs/runs.hpp"

namespace deflake::service {

// Of the newest whole runs of the same job and shard.
inline std::vector<RunSize> earlier_run_sizes(Transaction& db, const Run& run) {
  for (std::int64_t limit = detectors::usual_runs;; limit *= 4) {
    const auto newest = storage::newest_run_sizes(db, run, limit);
    auto whole = detectors::whole_runs(newest, db.project.settings);
    if (whole.size() == detectors::usual_runs || std::ssize(newest) < limit) return whole;
  }
}

}  // namespace deflake::service
