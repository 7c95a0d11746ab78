#include "cli/flags.hpp"
#include "cli/printing.hpp"
#include "cli/verdict.hpp"
#include "client/repeater.hpp"

namespace deflake::cli {
namespace {

struct RepeatOptions {
  client::TypedTest test;  // Only for `prove`.
  client::CommandOptions command;
  double budget_minutes = 30;
  client::Options server;
  Parameters run;
};

Result<std::pair<client::TestCommand, Parameters>> prepare(const RepeatOptions& options) {
  const auto command = client::TestCommand::from(options.command);
  if (!command) return fail(command.error());
  if (!command->selects_tests())
    return fail(Errc::malformed, "this needs a runner that we know. Name it with --runner");
  const auto run = client::describe_run(options.run, [&] { return command->runtime(); });
  if (!run) return fail(run.error());
  return std::pair{*command, *run};
}

// Returns whether the runs were sound, whatever their tests did.
Result<bool> repeat_and_upload(const client::TestCommand& command, client::Session& session,
                               std::span<detectors::PassGoal> goals, bool alone, double minutes) {
  const auto results = client::repeat_tests(command, session.run, goals, alone, minutes);
  if (!results) return fail(results.error());
  for (const auto& [test, wanted, counts, missing] : goals) {
    const auto tried = fmt::format("{} passed, {} failed, of {} wanted", counts.passed, counts.failed, wanted);
    say(fmt::format("{}: {}", title_of(test.suite, test.name), missing ? "not run by this command" : tried),
        counts.failed > 0 ? Colour::red
        : missing         ? Colour::none
                          : Colour::green);
  }
  const auto answer = client::upload_repeats(session, *results, alone);
  if (!answer) return fail(Errc::invalid, "{}", answer.error().detail);
  for (std::size_t index = 0; index < answer->decisions.size(); ++index)
    say("decided: " + describe_decision(*answer, index));
  for (const auto& problem : answer->problems) say("problem: " + problem, Colour::red);
  return answer->problems.empty() && !session.lost();
}

Result<int> rerun_disabled(const RepeatOptions& options) {
  const auto prepared = prepare(options);
  if (!prepared) return fail(prepared.error());
  client::Session session{options.server, prepared->second};
  if (!session.list()) return success;
  auto goals = detectors::goals_for_release(*session.list());
  if (goals.empty()) say(fmt::format("No test is disabled on {}", session.run["platform"]));
  const auto sound = repeat_and_upload(prepared->first, session, goals, true, options.budget_minutes);
  if (!sound) return fail(sound.error());
  return client::stop_signal() != 0 ? 128 + client::stop_signal() : *sound ? success : failure;
}

Result<int> prove(const RepeatOptions& options) {
  const auto prepared = prepare(options);
  if (!prepared) return fail(prepared.error());
  client::Session session{options.server, prepared->second};
  const auto& list = session.list();
  if (!list) return fail(Errc::not_found, "without the disable list, there is no telling how many passes are needed");
  const auto entry = client::find_entry(*list, options.test, session.run["platform"]);
  if (!entry) return fail(entry.error());
  const auto number = (*entry)->listing.number();
  auto terms = detectors::terms_of_proof(**entry, list->settings);
  if (!terms.alone)
    say_note("this test was never seen to fail alone, so only runs of the whole command can prove its fix");
  session.run["fixes"] = join_present({session.run["fixes"], std::to_string(number)}, ",");

  const auto sound = repeat_and_upload(prepared->first, session, {&terms.goal, 1}, terms.alone, options.budget_minutes);
  if (!sound) return fail(sound.error());
  if (!*sound || !terms.goal.is_met()) {
    say(terms.goal.counts.failed > 0 ? "Not proven: it still fails" : "Not proven: it has not passed often enough",
        Colour::red);
    return failure;
  }
  say(terms.releases
          ? fmt::format("Proven. It is released when this change reaches trunk; say \"Fixes #{}\" in its description",
                        number)
          : "It passed. It was disabled by hand, so enable it when this change is merged",
      Colour::green);
  return success;
}

void add_repeat_flags(Command& command, RepeatOptions& options) {
  add_test_command_flags(command, options.command);
  command.setting("--budget", &options.budget_minutes, "Minutes to spend at most. Default: 30")
      .type("MINUTES")
      .between_reals(0.001, 1e5);
  add_server_flags(command, options.server);
  add_run_parameters(command, options.run);
}

}  // namespace

void add_repeat(Command& program) {
  auto reruns = program.subcommand(
      "rerun-disabled", "Repeat listed tests as often as their release needs",
      "Example: deflake rerun-disabled --budget 20 -- pytest\nFailing tests do not fail it; a crash does.");
  add_repeat_flags(reruns, reruns.does(rerun_disabled));

  auto proves =
      program.subcommand("prove", "Repeat one listed test on its fix's branch, so that it is released on merging",
                         "Example: deflake prove test_login -- pytest\nExits 0 only if it passed often enough.");
  auto& options = proves.does(prove);
  add_test_argument(proves, options.test);
  add_repeat_flags(proves, options);
}

}  // namespace deflake::cli
