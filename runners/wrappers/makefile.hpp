#pragma once

#include "runners/runner.hpp"

namespace deflake::runners {

// The recipes of these targets and of what they depend on, as they are written. Without any, those of the first rule.
std::string recipes_in(std::string_view makefile, Words targets);

}  // namespace deflake::runners
