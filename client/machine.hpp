#pragma once

#include "runners/runner.hpp"

namespace deflake::client {

// Answers a runner's questions from the working folder.
const runners::Machine& this_machine();

}  // namespace deflake::client
