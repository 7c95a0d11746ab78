#pragma once

#include "model/runs/test.hpp"

namespace deflake::runners {

// A shell command that repeats the test until a failure is likely. `producer` is the runner's name, if it is known.
std::string reproduction_of(const Test& test, const std::string& producer, double failure_rate);

}  // namespace deflake::runners
