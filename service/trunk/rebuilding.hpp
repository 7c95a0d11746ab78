#pragma once

#include "service/quarantine/changes.hpp"

namespace deflake::service {

// Works out the streaks of these tests again from trunk's newest commits, after a mistake was undone.
// `run` gives the platform and the job.
void rebuild_streaks(Transaction& db, const Run& run, const std::string& variant, const TestSet& tests,
                     const Author& author);

}  // namespace deflake::service
