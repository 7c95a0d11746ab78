#include "cli/causes/shared.hpp"

#include "cli/printing.hpp"
#include "client/causes/abilities.hpp"
#include "client/checkout.hpp"
#include "detectors/causes/diagnosis_text.hpp"
#include "model/causes/causes_json.hpp"
#include "util/names.hpp"

namespace deflake::cli {

void add_experiment_flags(Command& command, ExperimentOptions& options, bool needs_test) {
  add_test_argument(command, options.test, needs_test);
  add_test_command_flags(command, options.command);
  add_budget_flag(command, options.budget);
  command.flag("--json", options.json, "Print JSON");
  add_server_flags(command, options.server);
}

bool ConditionFlags::is_given() const {
  return !after.empty() || !seeds.empty() || !load.empty() || plain.whole || !plain.time_zone.empty() ||
         !plain.date.empty();
}

Result<Conditions> ConditionFlags::read(const client::Invoker& command) const {
  auto conditions = plain;
  for (const auto& text : after)
    conditions.after.push_back(client::guess_test({text}, command.has_suites()).value_or(Test{}));
  for (const std::string_view text : seeds) {
    const auto equals = std::min(text.find('='), text.size());
    const auto kind = from_name<SeedKind>(text.substr(0, equals));
    const auto value = parse_integer(text.substr(std::min(equals + 1, text.size())));
    if (!kind || !value) return fail(Errc::malformed, "--seed takes hash=N, random=N or order=N, not {}", quote(text));
    conditions.seeds[*kind] = *value;
  }
  const auto kind = load.empty() ? Load::none : from_name<Load>(load);
  if (!kind) return fail(Errc::malformed, "--load takes cores or copies, not {}", quote(load));
  conditions.load = *kind;
  if (plain.whole && (!after.empty() || conditions.seeds.contains(SeedKind::order)))
    return fail(Errc::malformed,
                "--whole leaves the tests and their order to the command, so it takes no --after or order seed");
  if (!plain.date.empty() && find_program("faketime").empty())
    return fail(Errc::malformed, "--date needs the program faketime");
  return check_clock(conditions).map([&] { return conditions; });
}

void add_condition_flags(Command& command, ConditionFlags& flags) {
  for (auto flag :
       {command.option("--after", &flags.after, "Run this test first. Repeatable").type("TEST").repeatable(),
        command.flag("--whole", flags.plain.whole, "Run the whole command"),
        command.option("--seed", &flags.seeds, "hash=N, random=N or order=N. Repeatable").type("KIND=N").repeatable(),
        command.option("--time-zone", &flags.plain.time_zone, "Such as Asia/Tokyo").type("ZONE"),
        command.option("--date", &flags.plain.date, "Such as '2028-02-29 12:00:00'. Needs faketime").type("TIME"),
        command.option("--load", &flags.load, "Keep the cores busy, or run copies beside it").type("cores|copies")})
    flag.group("Conditions (default: alone)");
}

KnownTest ask_about_test(const ExperimentOptions& options) {
  if (options.server.server.empty()) return {};
  auto server = options.server;
  server.retries = false;
  client::Connection connection{server, client::project_name(server)};
  auto typed = options.test;
  typed.folder = client::Checkout{}.folder_of(".");
  const auto test = client::find_test(connection, typed);
  const auto knowledge = test.and_then([&](const Test& found) {
    return client::fetch_knowledge(connection, found.id, client::platform_of(options.run));
  });
  if (knowledge) return {*test, *knowledge, client::fetch_clues(connection, *test, *knowledge)};
  if (knowledge.error().code != Errc::not_found)
    say_warning("going on without the server: " + knowledge.error().detail);
  return {};
}

Result<std::pair<client::TestCommand, Parameters>> prepare_repeats(const ExperimentOptions& options) {
  const auto command = client::command_to_experiment_with(options.command);
  if (!command) return fail(command.error());
  const auto run = client::describe_run(options.run, [&] { return command->runtime(); });
  if (!run) return fail(run.error());
  return std::pair{*command, *run};
}

void show_diagnosis(const Test& test, const Diagnosis& diagnosis, const std::string& reproduce) {
  const auto& cause = diagnosis.cause;
  say(fmt::format("{}: {}", detectors::typed_name(test),
                  cause ? replace_all(name_of(*cause), "_", " ") : "no cause found"),
      cause && cause != FlakeCause::not_reproduced ? Colour::green : Colour::yellow);
  say(diagnosis.summary);
  if (std::string_view message = diagnosis.message; !message.empty()) say("  | " + shorten(take_line(message), 200));
  for (const auto& sentence : diagnosis.not_tried) say(fmt::format("Not tried. {}.", sentence));
  if (reproduce.empty()) return;
  say(fmt::format("Run like this, it {}:", detectors::describe_failures(diagnosis.reproduced)));
  say("  " + reproduce);
}

void show_attempt(const client::ProofAttempt& attempt) {
  const auto& [passed, failed, skipped] = attempt.trial.counts;
  say(join_present({fmt::format("{}: {} passed, {} failed, of {} wanted {}", detectors::typed_name(attempt.test),
                                passed, failed, attempt.trial.passes_needed,
                                attempt.trial.diagnosis ? "under its reproducer" : "in the whole command"),
                    attempt.remark},
                   "; "),
      failed > 0              ? Colour::red
      : attempt.did_its_share ? Colour::green
                              : Colour::yellow);
}

}  // namespace deflake::cli
