#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "cli/commands.hpp"

namespace deflake::cli {
namespace {

int run(int argc, char** argv) {
  CLI::App app{"deflake finds flaky tests and quarantines them.", "deflake"};
  app.set_version_flag("--version", "deflake " DEFLAKE_VERSION);
  app.require_subcommand(0, 1);
  Action action = [&app] {
    fmt::print(stderr, "{}", app.help());
    return bad_usage;
  };
  add_serve(app, action);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_usage;
  }
  return action();
}

}  // namespace
}  // namespace deflake::cli

int main(int argc, char** argv) {
  try {
    return deflake::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "deflake: %s\n", error.what());
    return deflake::cli::failure;
  }
}
