#pragma once

#include "cli/command.hpp"
#include "client/context.hpp"
#include "client/naming.hpp"
#include "client/test_command.hpp"

// The flags that several commands have.
namespace deflake::cli {

void add_server_flags(Command& command, client::Options& options);
void add_test_command_flags(Command& command, client::CommandOptions& options);
void add_test_argument(Command& command, client::TypedTest& test, bool required = true);
void add_known_test(Command& command, client::TypedTest& test, bool required = true);
void add_reports_argument(Command& command, Words& reports);

// Gives 30 minutes unless it is changed.
struct Budget {
  double minutes = 30;

  client::Clock::time_point deadline(double share = 1) const { return client::after(minutes * 60 * share); }
};
void add_budget_flag(Command& command, Budget& budget);

// What a command exits with, unless a signal has stopped it.
inline int exit_code(bool ok) { return stop_signal() != 0 ? 128 + stop_signal() : ok ? success : failure; }

// One of the run's parameters, by its name in the API. It is in `run` only if it is given.
Flag add_parameter(Command& command, Parameters& run, const std::string& name, const std::string& help);
void add_run_parameters(Command& command, Parameters& run);
constexpr auto help_for_repeat = "The N of pytest-repeat's --count N";

// For the commands that ask the server and print its answer.
struct AskOptions {
  client::Options server;
  bool json = false;

  client::Connection connect() const { return {server, client::project_name(server)}; }
};
void add_ask_flags(Command& command, AskOptions& options);

}  // namespace deflake::cli
