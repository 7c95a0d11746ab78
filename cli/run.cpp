#include "cli/flags.hpp"
#include "cli/printing.hpp"
#include "cli/verdict.hpp"
#include "client/gate.hpp"

namespace deflake::cli {
namespace {

struct RunOptions {
  client::CommandOptions command;
  client::GateOptions gate;
  client::Options server;
  Parameters run;
};

Result<int> run_tests(const RunOptions& options) {
  const auto command = client::TestCommand::from(options.command);
  if (!command) return fail(command.error());
  if (options.gate.skip_disabled && !command->selects_tests())
    return fail(Errc::malformed, "--skip-disabled needs a runner that we know. Name it with --runner");
  const auto run = client::describe_run(options.run, [&] { return command->runtime(); });
  if (!run) return fail(run.error());
  client::Session session{options.server, *run};
  const auto result = client::run_gate(*command, session, options.gate);
  if (!result) return fail(result.error());
  result->verdict ? show_verdict(*result->verdict) : say_error(result->verdict.error().detail);
  return result->exit_code;
}

}  // namespace

void add_run(Command& program) {
  auto command = program.subcommand(
      "run", "Run tests, upload their results, and fail only for failures that are not excused",
      "Example: deflake run --retries 2 -- pytest tests/\n"
      "Exits 0 exactly when the verdict is ok; else with the command's own code, or 1. 2 is a usage error.");
  auto& options = command.does(run_tests);
  add_test_command_flags(command, options.command);
  command.flag("--skip-disabled", options.gate.skip_disabled,
               "Skip listed tests, instead of running and excusing them");
  command.flag("--bare", options.gate.bare, "The command is a runner and no more: only its tests decide its exit code");
  command
      .setting("--retries", &options.gate.retries,
               "Rerun what failed up to N times, settle what is in doubt, and vet a change's tests")
      .type("N")
      .between(0, 100);
  command
      .setting("--retry-timeout", &options.gate.retry_timeout,
               "Seconds until a rerun counts as failed. Default: from how long the tests take")
      .type("S")
      .between_reals(0.1, 86400 * 7);
  command
      .setting(
          "--vet-budget", [&options](const std::string& seconds) { options.gate.vet_budget = parse_number(seconds); },
          "Seconds for vetting a change's tests; 0 for none. Default: half the job's, from 60 to 600")
      .type("S")
      .between_reals(0, 86400);
  add_server_flags(command, options.server);
  add_run_parameters(command, options.run);
}

}  // namespace deflake::cli
