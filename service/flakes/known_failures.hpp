#pragma once

#include "model/flakes/past_failure.hpp"
#include "model/trunk/streak.hpp"
#include "storage/database.hpp"

namespace deflake::service {

// Stored failures with their particulars.

// For those that an early release stored without. One that still has a sample shows its statement too.
void restore_particulars(storage::Transaction& db, Failure& failure);
void restore_particulars(storage::Transaction& db, std::vector<PastFailure>& past);

// The test's newest flakes on all platforms of a mainline.
std::vector<PastFailure> known_flakes(storage::Transaction& db, TestId test, const std::string& mainline = "");

// What a failure of trunk has in common with those of the streak that led up to it.
std::vector<Particulars> particulars_on_trunk(storage::Transaction& db, Failure failure,
                                              const std::optional<TrunkStreak>& streak);

}  // namespace deflake::service
