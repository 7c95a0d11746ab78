#pragma once

#include "detectors/quarantine/track_record.hpp"

// Deciding again, when evidence is taken back.
namespace deflake::detectors {

// Each of these gets the flakes that remain, and the signatures of those that are gone.

// Takes off the automatic and the held platforms that nothing calls for any more. They were never released, so their
// other flakes still count. Gives an `enable` for each that was listed.
std::vector<Decision> withdraw_unearned(Quarantine& quarantine, std::span<const PastFailure> flakes,
                                        const std::set<SignatureId>& lost, const Settings& settings);

// Returns whether the record still has a flake to go by.
bool forget_lost_flakes(TrackRecord& record, std::span<const PastFailure> flakes, const std::set<SignatureId>& lost);

// Takes a run's attempts out of a record, and returns whether its streak of passes had some. A streak that the run has
// broken stays broken: the passes before it are not kept.
bool uncount_run(TrackRecord& record, const Run& run, const TrackedRun& tracked);

// Lists the record's platform again, if that `release` no longer has enough behind it without the run.
std::optional<Decision> retract_release(Quarantine& quarantine, const Decision& release, const TrackRecord& record,
                                        const Run& run, bool had_passes, const Settings& settings);

}  // namespace deflake::detectors
