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
