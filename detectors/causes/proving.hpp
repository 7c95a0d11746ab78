#pragma once

#include "model/causes/diagnosis.hpp"
#include "model/projects/settings.hpp"
#include "model/quarantine/decision.hpp"
#include "model/runs/run.hpp"

// When a fix is proved. Passes count only under conditions in which the test is known to fail.
namespace deflake::detectors {

// Whether passes under its reproducer say anything of the flake.
bool can_prove(const Diagnosis& diagnosis);

// Whether plain repeats of the test by itself would show its flake.
bool fails_when_alone(const Diagnosis& diagnosis);

// Those of the proof's trial with this number, from 0. Any edit may turn a bad seed into a good one, so only the first
// has the reproducer's.
Conditions conditions_of_proof(const Diagnosis& diagnosis, std::int64_t trial);

// An unfixed test passes so many one time in a thousand, at a low estimate of its rate under those.
std::int64_t passes_to_prove(const Diagnosis& diagnosis, const Settings& settings);

// Adds what a job has found to what others have at that commit. Passes under other conditions do not add up, and a
// failure stands under any.
FixTrial add_to_trial(const std::optional<FixTrial>& earlier, FixTrial added);

// Whether this trunk run has the change on which the trial was made. `claims_fix` says that it names the entry.
bool brings_trial(const Run& run, const FixTrial& trial, bool claims_fix);

Decision decision_to_release(const FixTrial& proof);

}  // namespace deflake::detectors
