#include <algorithm>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "client/terminal.hpp"
#include "model/quarantine/decision.hpp"
#include "util/regex.hpp"

namespace deflake::cli {
namespace {

int run_command_line(int argc, char** argv) {
  CLI::App app{"deflake finds flaky tests and quarantines them.", "deflake"};
  app.set_version_flag("--version", "deflake " DEFLAKE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(46);
  app.footer("`deflake COMMAND --help` shows a command's flags. A test command goes last, after --.");
  Action action = [&app]() -> Result<int> {
    fmt::print(stderr, "{}", app.help());
    return bad_usage;
  };
  Options options;
  add_server_commands(app, action);
  add_client_commands(app, options, action);
  auto** const end = argv + argc;
  auto** const dashes = std::find(argv, end, std::string_view{"--"});
  if (dashes != end) options.command.assign(dashes + 1, end);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ExtrasError& error) {
    std::string message = error.what();
    RE2::GlobalReplace(&message, R"((://[^\s:]*:)\S*(@)|(password=)[^\s&]*)", R"(\1\3…\2)");
    const bool has_tests = !app.got_subcommand("serve") && !app.got_subcommand("copy") && !app.got_subcommand("backup");
    fmt::print(stderr, "{}\n{}\n", message,
               has_tests ? "A test command goes after --, as in: deflake run -- pytest -x" : "--help shows the flags");
    return bad_usage;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_usage;
  }
  const auto result = action();
  if (result) return *result;
  say_error(result.error().detail);
  return result.error().code == Errc::malformed ? bad_usage : failure;
}

}  // namespace
}  // namespace deflake::cli

int main(int argc, char** argv) {
  try {
    return deflake::cli::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "deflake: %s\n", error.what());
    return deflake::cli::failure;
  }
}
