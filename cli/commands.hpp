#pragma once

#include <functional>

#include <CLI/App.hpp>

namespace deflake::cli {

enum ExitCode : int { success = 0, failure = 1, bad_usage = 2 };

// What the chosen command does, once its flags are parsed.
using Action = std::function<int()>;

// Each adds its command to `app`, and sets `action` if the command line names it.
void add_serve(CLI::App& app, Action& action);

}  // namespace deflake::cli
