#pragma once

#include "detectors/verdicts/whole_run.hpp"
#include "model/runs/report.hpp"

// From a run's judged failures and its five proofs to its verdict, on the server and offline alike.
namespace deflake::detectors {

// Whether every failure is excused, or those that are not fit the project's budget.
bool failures_are_tolerated(std::span<const JudgedFailure> failures, std::int64_t unnamed, const Settings& settings);

// Fills in the answer's `problems` and `proofs`, and its run's `ok` and `whole`. Where a missing proof is all that
// blocks the run, its statement is among the problems.
void conclude(RunAnswer& answer, const Report& report, const Shortfall& shortfall, const Settings& settings);

// Its problems, less those statements and that of the door.
std::vector<std::string> problems_beyond_proofs(const RunAnswer& answer);

// The proofs that are about the run as a whole, and not about one of its failures.
inline bool is_of_whole_command(Proof proof) { return proof == Proof::whole_run || proof == Proof::explained_exit; }

}  // namespace deflake::detectors
