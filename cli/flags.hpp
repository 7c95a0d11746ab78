#pragma once

#include <functional>

#include <CLI/App.hpp>

#include "cli/options.hpp"

namespace deflake::cli {

// What the chosen command does, once its flags are parsed.
using Action = std::function<int()>;

// These add commands to `app`, and set `action` if the command line names one.
void add_serve(CLI::App& app, Action& action);
void add_client_commands(CLI::App& app, Options& options, Action& action);

}  // namespace deflake::cli
