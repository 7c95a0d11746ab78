#pragma once

#include "detectors/runs/results.hpp"
#include "model/pytorch/list.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Entries that are taken over from PyTorch's list.

// An entry that came before just so is left as it is now, even where it has since been released.
Result<ImportResult> import_list(const Service& service, const Call& call, const std::vector<PytorchEntry>& entries);

// Counts a trusted run toward the release of each imported entry that matches one of its tests. `ids` has each
// execution's test.
void update_imported_records(Transaction& db, const Run& run, const Report& report, std::span<const TestId> ids,
                             const detectors::Results& results);

}  // namespace deflake::service
