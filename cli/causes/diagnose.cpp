#include "cli/causes/shared.hpp"
#include "cli/printing.hpp"
#include "client/causes/abilities.hpp"
#include "client/causes/diagnosing.hpp"
#include "wire/causes.hpp"

namespace deflake::cli {
namespace {

struct DiagnoseOptions : ExperimentOptions {
  bool uploads = false;
};

Result<void> upload_finding(const DiagnoseOptions& options, const Test& test, const Diagnosis& diagnosis) {
  client::Connection connection{options.server, client::project_name(options.server)};
  const auto known =
      test.id ? test : client::find_test(connection, {test.name, test.suite, client::Checkout{}.folder_of(".")});
  if (!known) return fail(known.error());
  const auto secrets = client::secrets_in(environment(), options.server.token);
  return client::upload_diagnosis(connection, known->id, diagnosis, secrets).map([](const Diagnosis& /*stored*/) {
    say_note("it now stands on the test's page, and in its issue");
  });
}

Result<int> diagnose(const DiagnoseOptions& options) {
  const auto command = client::command_to_experiment_with(options.command);
  if (!command) return fail(command.error());
  const auto known = ask_about_test(options);
  client::TestBench bench{*command, known.test, options.budget.deadline()};
  bench.watch_for_leftovers();
  if (const auto found = bench.find(options.test); !found) return fail(found.error());
  auto diagnosis = client::diagnose_test(bench, {*command, known.clues, known.knowledge.failed_at});
  const auto run = client::describe_run(options.run, [] { return ""; }).value_or(Parameters{{"commit", ""}});
  diagnosis.platform = client::platform_of(options.run);
  diagnosis.commit = run.at("commit");

  const auto reproduce = client::reproduce_here(bench.test(), diagnosis, *command);
  say_note("that took " + count_of(diagnosis.launches, "launch", "launches"));
  if (options.json) {
    say_json(wire::joined(
        wire::json_of(diagnosis),
        {{"suite", bench.test().suite}, {"name", bench.test().name}, {"reproduce", wire::or_null(reproduce)}}));
  } else {
    show_diagnosis(bench.test(), diagnosis, reproduce);
  }
  const auto stored =
      options.uploads && stop_signal() == 0 ? upload_finding(options, bench.test(), diagnosis) : Result<void>{};
  if (!stored) return fail(Errc::invalid, "it was not uploaded: {}", stored.error().detail);
  return exit_code(diagnosis.cause && diagnosis.cause != FlakeCause::not_reproduced);
}

}  // namespace

void add_diagnose(Command& program) {
  auto command = program.subcommand(
      "diagnose", "Find out by experiment why a test is flaky, and how to make it fail. Needs no server",
      "Example: deflake diagnose tests/test_cart.py::test_pay -- pytest\n"
      "With --server, it starts from how the test failed in CI. Exits 0 if it names a cause.");
  auto& options = command.does(diagnose);
  add_experiment_flags(command, options);
  command.flag("--upload", options.uploads, "Put the finding on the test's page and in its issue");
  add_parameter(command, options.run, "platform", "Which it is found on. Default: the operating system");
}

}  // namespace deflake::cli
