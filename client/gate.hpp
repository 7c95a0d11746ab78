#pragma once

#include "client/session.hpp"
#include "client/test_command.hpp"

// `deflake run`: the CI step that runs the tests, retries what failed, and blocks a merge unless the verdict is ok.
namespace deflake::client {

struct GateOptions {
  std::int64_t retries = 0;
  bool skip_disabled = false;
  bool bare = false;                 // The user says that only tests decide the exit code of the command.
  double retry_timeout = 0;          // In seconds; 0 to derive it.
  std::optional<double> vet_budget;  // In seconds. Without it, the project's settings say.
};

struct GateResult {
  Result<wire::Answer> verdict;
  int exit_code = 0;
};

// An error means that no test was run.
Result<GateResult> run_gate(const Invoker& command, Judge& judge, const GateOptions& options);

}  // namespace deflake::client
