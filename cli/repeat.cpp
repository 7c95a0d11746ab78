#include "cli/causes/shared.hpp"
#include "cli/printing.hpp"
#include "cli/verdict.hpp"
#include "client/causes/nightly.hpp"
#include "client/repeater.hpp"

namespace deflake::cli {
namespace {

using Goals = std::vector<detectors::PassGoal>;

struct RepeatOptions : ExperimentOptions {
  std::optional<double> minutes_to_diagnose;
};

// Returns whether the runs were sound, whatever their tests did.
Result<bool> repeat_and_upload(const client::TestCommand& command, client::Session& session, Goals& goals, bool alone,
                               client::Clock::time_point deadline) {
  if (goals.empty()) return true;
  const auto results = client::repeat_tests(command, session.run, goals, alone, deadline);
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

// Passes alone would not count for these, since they were never seen to fail alone. Returns those that are left.
Goals run_reproducers(client::Nightly& nightly, Goals goals, client::Clock::time_point deadline) {
  std::erase_if(goals, [&](const detectors::PassGoal& goal) {
    if (nightly.was_reproduced_here(goal.test))
      return say(title_of(goal.test.suite, goal.test.name) + ": not repeated, as its reproducer fails at this commit"),
             true;
    const auto attempt = nightly.retry_reproducer(goal.test, deadline);
    if (attempt) show_attempt(*attempt);
    return attempt.has_value();
  });
  return goals;
}

Result<bool> repeat_among_neighbours(const client::TestCommand& command, client::Session& session, Goals& goals,
                                     client::Clock::time_point deadline) {
  if (goals.empty()) return true;
  if (command.is_only_its_runner()) {
    say_note(fmt::format("passes alone would not count for {}, so the whole command is repeated",
                         count_of(std::ssize(goals), "test")));
    return repeat_and_upload(command, session, goals, false, deadline);
  }
  for (const auto& goal : goals) {
    say(title_of(goal.test.suite, goal.test.name) +
        ": not repeated. It was never seen to fail alone, so only ordinary runs count, and the whole of this command "
        "may go on to other steps");
  }
  return true;
}

Result<int> rerun_disabled(const RepeatOptions& options) {
  const auto prepared = prepare_repeats(options);
  if (!prepared) return fail(prepared.error());
  const auto& command = prepared->first;
  const auto deadline = options.budget.deadline();
  client::Session session{options.server, prepared->second};
  if (!session.list()) return success;
  client::Nightly nightly{command, session};
  const auto minutes =
      std::min(options.minutes_to_diagnose.value_or(options.budget.minutes / 2), options.budget.minutes);
  const auto show = [](const Test& test, const Diagnosis& found) { show_diagnosis(test, found, found.reproduce); };
  // A diagnosis may show that passes alone count.
  if (nightly.diagnose_new(client::after(minutes * 60), show)) session.forget_list();
  if (!session.list()) return exit_code(true);

  Goals alone;
  Goals others;
  for (auto& goal : detectors::goals_for_release(*session.list()))
    (detectors::counts_alone(*session.list(), goal.test.id) ? alone : others).push_back(std::move(goal));
  if (alone.empty() && others.empty()) say(fmt::format("No test is disabled on {}", session.run["platform"]));
  others = run_reproducers(nightly, std::move(others), deadline);
  const auto sound = repeat_and_upload(command, session, alone, true, deadline).and_then([&](bool so_far) {
    return repeat_among_neighbours(command, session, others, deadline).map([&](bool too) { return so_far && too; });
  });
  return sound.map(exit_code);
}

}  // namespace

void add_repeat(Command& program) {
  auto command = program.subcommand(
      "rerun-disabled", "The nightly job: diagnose newly listed tests, and repeat all as often as their release needs",
      "Example: deflake rerun-disabled --budget 20 -- pytest\nFailing tests do not fail it; a crash does.");
  auto& options = command.does(rerun_disabled);
  add_test_command_flags(command, options.command);
  add_budget_flag(command, options.budget);
  command
      .setting(
          "--diagnose-budget",
          [&options](const std::string& minutes) { options.minutes_to_diagnose = parse_number(minutes); },
          "Minutes of that for diagnoses; 0 for none. Default: half")
      .type("MINUTES")
      .between_reals(0, 1e5);
  add_server_flags(command, options.server);
  add_run_parameters(command, options.run);
}

}  // namespace deflake::cli
