#pragma once

#include "runners/runner.hpp"

// Programs that start the runner as a file of the project tells them: tox, nox, make, and a package's scripts.
namespace deflake::runners {

// Those that the wrapper's file names for this command. None, if the command is no wrapper.
std::vector<const Runner*> runners_behind_wrapper(const Words& words, const Machine& machine);

// The runner's plan, with its variables and arguments taken past a wrapper that would not hand them on.
Result<Plan> plan_through_wrapper(const Runner& runner, Task task);

}  // namespace deflake::runners
