#pragma once

#include "detectors/verdicts/offline.hpp"

namespace deflake::detectors {

// Gives an offline answer, whose failures are judged, its findings and its leads. All that it knows of the past is the
// list, and the `usual` tests.
void pass_door_offline(RunAnswer& answer, const Report& report, const ClientList& list,
                       const std::optional<RanTests>& usual, std::span<const DoorFinding> open);

}  // namespace deflake::detectors
