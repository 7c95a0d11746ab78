#pragma once

#include "client/process.hpp"

namespace deflake::client {

// The test command, run once.
struct Invocation {
  int exit_code = 0;
  bool timed_out = false;
  std::vector<File> files;         // The reports that it wrote.
  Words problems;                  // What its reports cannot tell.
  std::vector<File> in_workspace;  // Those of `files` that another invocation would overwrite.
  std::string output;              // Its end, where it was not shown.

  // Its results. Their `problems` have all that went wrong outside a test, an unexplained exit code included.
  Report read(const Parameters& run) const;
};

// With `background`, the output is kept and not shown, and the command is killed at that time.
Invocation carry_out(const runners::Plan& plan, const fs::path& scratch, std::optional<Clock::time_point> background);

}  // namespace deflake::client
