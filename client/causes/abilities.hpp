#pragma once

#include "client/test_command.hpp"

namespace deflake::client {

// Refuses a command of no known runner, which could not run one test.
Result<TestCommand> command_to_experiment_with(const CommandOptions& options);

// What can be varied with this command, on this machine and at this time. `times` are worth trying as dates.
Abilities abilities_of(const TestCommand& command, TimePoint now, const std::vector<TimePoint>& times = {});

// A sentence for each kind of experiment that cannot be made.
Words experiments_not_possible(const TestCommand& command, const Abilities& abilities);

}  // namespace deflake::client
