#pragma once

#include "client/session.hpp"
#include "client/supplement.hpp"
#include "client/test_command.hpp"
#include "detectors/quarantine/repeats.hpp"

namespace deflake::client {

// Repeats listed tests in rounds until each goal has its passes, or the time is up.
// Unless `alone`, each round is the whole command.
Result<Supplement> repeat_tests(const TestCommand& command, const Parameters& run, std::span<detectors::PassGoal> goals,
                                bool alone, Clock::time_point deadline);

// As one run. Where nothing ran there is none, and the answer is empty.
Result<wire::Answer> upload_repeats(Session& session, const Supplement& results, bool alone);

}  // namespace deflake::client
