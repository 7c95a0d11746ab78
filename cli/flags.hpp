#pragma once

#include <functional>

#include <CLI/App.hpp>

#include "cli/options.hpp"
#include "util/error.hpp"

namespace deflake::cli {

// What the chosen command does, once its flags are parsed.
using Action = std::function<Result<int>()>;

// "cache-dir" gives "DEFLAKE_CACHE_DIR".
std::string variable_for(std::string flag);

// These add commands to `app`, and set `action` if the command line names one.
void add_server_commands(CLI::App& app, Action& action);
void add_client_commands(CLI::App& app, Options& options, Action& action);

}  // namespace deflake::cli
