#pragma once

#include <functional>
#include <vector>

#include "util/system/system.hpp"

// Other programs. Their arguments reach them as they are given, and no shell acts on them.
namespace deflake {

struct Launch {
  std::vector<std::string> words;
  std::map<std::string, std::string> environment;  // Added to ours.
  std::string folder;                              // "" for ours.
};

struct Handling {
  // Takes standard output in pieces. Without it, the program shares ours.
  std::function<void(std::string_view)> output;
  // It has no input and its own process group, and standard error goes to `output` too.
  bool background = false;
  std::function<bool()> is_overdue;  // It is then killed, with all that it has started.
  bool is_asked_to_stop = false;     // It then gets SIGTERM instead, where there is that, and may clean up.
  bool drops_errors = false;         // What it writes to standard error.
  bool joins_errors = false;         // That goes to `output` too.
};

struct Ending {
  // As a shell gives it: 128 plus a signal, or 127 or 126 if it could not start. Windows' exceptions are negative.
  int code = 0;
  std::string error;  // Why it could not start.
  bool timed_out = false;
  bool started_others = true;  // It ran other programs, or may have.
};

// Seconds that what outlives a command gets, once that was told to stop.
constexpr int time_to_clean_up = 5;

Ending run_process(const Launch& launch, const Handling& handling = {});
// Why this system cannot hand these words to their program, if that can be told beforehand.
std::optional<std::string> why_unfit(const std::vector<std::string>& words);
// The words that run a line of this system's shell.
std::vector<std::string> in_shell(const std::string& line);

// From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT, or Windows' Ctrl-C and its like, go on to our children and all that
// they have started, and do not end us. With `ends_reading`, they also end a wait for standard input.
void forward_signals(bool ends_reading = false);
// The signal that has asked us to stop, or 0.
int stop_signal();

}  // namespace deflake
