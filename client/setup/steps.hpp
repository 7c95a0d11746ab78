#pragma once

#include "client/setup/lines.hpp"
#include "client/setup/survey.hpp"

namespace deflake::client {

// A test command in a pipeline.
struct TestStep {
  std::size_t line = 0;
  std::size_t script = 0;   // The column at which that line's commands begin,
  std::size_t command = 0;  // and the one at which this does.
  FoundCommand found;
};

// The line with the key or the dash of the script that this line is a part of.
std::size_t first_line_of_script(const Lines& lines, std::size_t at);

// The first of each line that is a script or part of one. `wanted` is the command that the user has named, if any.
std::vector<TestStep> find_test_steps(const Lines& lines, const runners::Words& wanted,
                                      const runners::Machine& machine);

}  // namespace deflake::client
