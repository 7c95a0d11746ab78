#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/adapters/adapter.hpp"
#include "client/files.hpp"
#include "client/process.hpp"
#include "model/runs/report.hpp"

namespace deflake::cli {

// One execution of the test command.
struct Trial {
  int exit_code = 0;
  bool timed_out = false;
  std::vector<File> files;            // The reports that it wrote.
  std::vector<std::string> problems;  // What its reports cannot tell.
  std::vector<File> in_workspace;     // Those of `files` that another execution would overwrite.
  std::string output;                 // Its end, where it was not shown.
};

// The user's test command, with the adapter for its runner if there is one.
class TestCommand {
 public:
  // Refuses a command whose results we would have no way to see, unless `exit_code_is_enough`.
  static Result<TestCommand> from(const Options& options, bool exit_code_is_enough = false);

  bool selects_tests() const { return adapter_ != nullptr; }
  bool repeats_tests() const { return adapter_ != nullptr && adapter_->repeats; }
  bool has_reports() const { return adapter_ != nullptr || !reports_.empty(); }
  bool can_run_in_parallel() const { return reports_.empty() && (adapter_ == nullptr || !adapter_->is_build_tool); }

  // Such as "py3.11", or "".
  std::string runtime() const;

  // With `background`, its output is kept and not shown, and it is killed at that time.
  // An error means that this runner cannot select these tests.
  Result<Trial> execute(const Selection& selection, std::optional<Clock::time_point> background = {}) const;

 private:
  Words words_;
  Words reports_;
  const Adapter* adapter_ = nullptr;
  std::size_t runner_word_ = 0;
};

// The trial's results. Its `problems` have all that went wrong outside a test, an unexplained exit code included.
Report read_trial(const Trial& trial, const Parameters& run);

// The trial's files, with one more for its problems.
std::vector<File> files_of(const Trial& trial);

// The version of the runtime on the PATH that this producer's reports come from, or "".
std::string runtime_of_producer(std::string_view producer);

}  // namespace deflake::cli
