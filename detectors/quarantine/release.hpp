#pragma once

#include "detectors/quarantine/track_record.hpp"

// When a listed test has passed for too long to be luck.
namespace deflake::detectors {

// How often a first try fails, on the high side while little is known. Without a record, the test never flaked.
double flake_rate(const TrackRecord* record, const Settings& settings);

// How many passes in a row show that a test which failed at this rate no longer does.
std::int64_t passes_needed(double rate, const Settings& settings);
std::int64_t passes_needed(const TrackRecord& record, const Settings& settings);

Progress progress_of(const TrackRecord& record, TimePoint project_time, const Settings& settings);

// The reason and evidence for an `enable`, if the streak is long enough.
std::optional<Decision> consider_releasing(const TrackRecord& record, const Settings& settings);

// The same as consider_releasing, if this trunk run brings a change that has proved its fix.
std::optional<Decision> consider_proof(const TrackRecord& record, const Run& run, bool claims_fix,
                                       const Settings& settings);

// Counts a trusted run toward the record, and gives the `enable` that its proof or its streak now calls for.
// `claims_fix` says that the run names the entry in `fixes`.
std::optional<Decision> count_toward_release(TrackRecord& record, const Run& run, const TrackedRun& tracked,
                                             bool claims_fix, const Settings& settings);

// Takes the record's platform off an imported entry. One for all platforms closes with the last on which it was seen,
// which its `records` tell.
void release_imported(Quarantine& quarantine, TrackRecord& record, std::span<const TrackRecord> records,
                      const ReleaseMark& mark);

}  // namespace deflake::detectors
