#pragma once

#include "service/runs/assessment.hpp"

namespace deflake::service {

// Gives the answer of a run that goes through the door its findings.
void add_findings(Transaction& db, const Report& report, Assessment& found);

// Those of a stored run, with what is known now.
std::vector<DoorFinding> findings_now(Transaction& db, const Run& run);

}  // namespace deflake::service
