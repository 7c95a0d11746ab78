#pragma once

#include "client/connection.hpp"
#include "client/test_command.hpp"
#include "model/projects/settings.hpp"

// What a job has, and lacks, for deflake's proofs and features.
namespace deflake::client {

struct Check {
  std::string what;
  std::string found;
  std::string remedy;     // Empty where nothing is missing.
  bool is_vital = false;  // No run is judged or stored without it.
};

struct ServerChecks {
  std::vector<Check> checks;
  std::optional<Settings> settings;  // The project's, if it answered.
};

// Asks for the list and for a verdict, and so stores nothing.
ServerChecks check_server(const Options& options, const Parameters& run);

// `command` is null where none was named.
std::vector<Check> check_job(const Parameters& given, const TestCommand* command, const ServerChecks& server,
                             const Options& options);

}  // namespace deflake::client
