#pragma once

#include "model/runs/failure.hpp"
#include "service/service.hpp"

namespace deflake::service {

struct FoundIncident {
  Incident incident;
  std::vector<Failure> of_other_shards;  // Those that were in no incident so far.
};

// The mass failures of a run, and those that it makes together with its job's other shards. It marks the run's
// failures, and writes nothing.
std::vector<FoundIncident> find_incidents(Transaction& db, const Run& run, std::vector<Failure>& failures,
                                          std::span<const EarlierRun> earlier, std::vector<std::string>& warnings);
void save_incidents(Transaction& db, const Run& run, std::span<const FoundIncident> incidents);

}  // namespace deflake::service
