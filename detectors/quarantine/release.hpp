#pragma once

#include <optional>

#include "model/flakes/past_failure.hpp"
#include "model/projects/settings.hpp"
#include "model/quarantine/decision.hpp"
#include "model/quarantine/track_record.hpp"
#include "model/runs/failure.hpp"
#include "model/runs/run.hpp"

// When a listed test has passed for too long to be luck.
namespace deflake::detectors {

// What one run saw of a watched test, in a variant where it flaked.
struct Observation {
  RunId run;
  TimePoint time;
  Attempts attempts;
  bool known = false;           // Its failures have a known signature.
  bool broken = false;          // Trunk is broken for it, so its failures say nothing about its rate.
  bool is_claimed_fix = false;  // From an unmerged change that claims to fix it, so its passes go to the proof.
};

void observe(TrackRecord& record, const Observation& seen, const Settings& settings);

// Counts a failure that turned out to be a flake only later, when a rerun passed.
void observe_late_flake(TrackRecord& record, const PastFailure& flake);

// How often a trial fails, on the high side while little is known. Without a watch, the test never flaked.
double flake_rate(const TrackRecord* record, const Settings& settings);

// How many passes in a row show that a test which failed at this rate no longer does.
std::int64_t passes_needed(double rate, const Settings& settings);
std::int64_t passes_needed(const TrackRecord& record, const Settings& settings);

Progress progress_of(const TrackRecord& record, TimePoint project_time, const Settings& settings);

// The reason and evidence for an `enable`, if the streak has earned one.
std::optional<Decision> consider_releasing(const TrackRecord& record, const Settings& settings);

// Begins a proof anew unless this run, of a claimed fix, is of the same push as the passes so far.
void follow_claimed_fix(TrackRecord& record, const Run& run);

// The same as consider_releasing, if this trunk run brings a change that has proved its fix.
std::optional<Decision> consider_proof(const TrackRecord& record, const Run& run, bool claims_fix,
                                       const Settings& settings);

}  // namespace deflake::detectors
