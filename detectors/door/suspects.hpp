#pragma once

#include "detectors/door/edits.hpp"
#include "model/verdicts/client_list.hpp"
#include "model/verdicts/verdict.hpp"

namespace deflake::detectors {

struct Suspect {
  std::size_t test = 0;  // Its index.
  Suspicion why = Suspicion::flaked;
  bool flaked_in_job = false;
  bool is_surely_new = false;        // The change's own lines show it.
  std::int64_t passes_to_clear = 0;  // Of its finding.
};

// Which of a run's tests to vet, by its preview, which has leads, and by what its change does to each of them.
std::vector<Suspect> find_suspects(std::span<const Test> tests, std::span<const std::optional<Suspicion>> edits,
                                   const RunAnswer& preview, std::span<const Rename> renames, const ClientList& list);

}  // namespace deflake::detectors
