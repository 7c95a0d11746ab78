#pragma once

#include <functional>

#include "client/files.hpp"
#include "runners/runner.hpp"

// Other programs, started directly and never through a shell. POSIX only.
namespace deflake::client {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using runners::Launch;

struct Handling {
  // Takes standard output in pieces. Without it, the program shares ours.
  std::function<void(std::string_view)> output;
  // It has no input and its own process group, and standard error goes to `output` too.
  bool background = false;
  std::function<bool()> is_overdue;  // It is then killed, with all that it has started.
  bool is_asked_to_stop = false;     // It then gets SIGTERM instead, and may clean up.
};

inline std::function<bool()> is_past(Clock::time_point deadline) {
  return [deadline] { return Clock::now() > deadline; };
}

inline Clock::time_point after(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds{seconds});
}
inline double seconds_until(Clock::time_point time) { return Seconds{time - Clock::now()}.count(); }

struct Ending {
  int code = 0;       // As a shell gives it: 128 plus a signal, or 127 or 126 if it could not start.
  std::string error;  // Why it could not start.
  bool timed_out = false;
  bool started_others = true;  // It ran other programs, or may have.
};

Ending run_process(const Launch& launch, const Handling& handling = {});

// The trimmed standard output of a program that succeeded. Its standard error is dropped, or with `both` included.
std::optional<std::string> output_of(const Words& words, bool both = false);

// The file that this word runs, or "".
std::string find_program(const std::string& word);

// Our own program's file.
std::string own_program();

// From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT go on to our children and all that they have started, and do not end
// us. With `ends_reading`, they also end a wait for standard input.
void forward_signals(bool ends_reading = false);

// The signal that has asked us to stop, or 0.
int stop_signal();

std::map<std::string, std::string> environment();

// "" where it is unset.
std::string variable(const std::string& name);

}  // namespace deflake::client
