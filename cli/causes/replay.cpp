#include "cli/causes/shared.hpp"
#include "cli/printing.hpp"
#include "client/checkout.hpp"
#include "detectors/causes/diagnosis_text.hpp"
#include "detectors/causes/orders.hpp"
#include "detectors/verdicts/retries.hpp"
#include "model/runs/redaction.hpp"
#include "util/names.hpp"

namespace deflake::cli {
namespace {

struct ReplayOptions {
  std::int64_t run = 0;
  client::TypedTest test;
  client::CommandOptions command;
  client::Options server;
  bool yes = false;
};

bool is_within_checkout(const std::filesystem::path& folder) {
  return folder.is_relative() && std::ranges::count(folder, "..") == 0;
}

// Shows the run's own command, and goes to its folder.
Result<client::CommandOptions> take_command(const ReplayOptions& options, const RunRecipe& found) {
  const auto& [run, recipe, failed] = found;
  const auto shown = shell_command(recipe.command, recipe.folder);
  if (recipe.command.empty())
    return fail(Errc::malformed, "run {} did not give its command, so name that after --", run.id);
  say_note(fmt::format("run {} ran: {}", run.id, shown));
  if (contains(shown, redacted))
    return fail(Errc::malformed, "a secret was taken out of that command, so name it whole after --");
  if (!is_within_checkout(recipe.folder)) return fail(Errc::invalid, "that folder is outside the checkout");
  if (!run.by.trusted && !options.yes &&
      !client::is_agreed_to("That came from an untrusted upload, which anyone can send. Run it?"))
    return fail(Errc::invalid,
                "run {} is untrusted, so its command was not run. Read it and add --yes, or name your own after --",
                run.id);
  const auto root = client::Checkout{}.root();
  std::error_code missing;
  std::filesystem::current_path((root.empty() ? "." : root) / recipe.folder, missing);
  if (missing) return fail(Errc::not_found, "this checkout has no folder {}", quote(recipe.folder));
  return client::CommandOptions{recipe.command, recipe.reports, recipe.runner};
}

void say_plan(const runners::Selection& selection) {
  Words seeds;
  for (const auto& [kind, value] : selection.seeds) seeds.push_back(fmt::format("{} seed {}", name_of(kind), value));
  say_note(join_present(
      {selection.is_only() ? fmt::format("running {} in their order", count_of(std::ssize(selection.tests), "test"))
                           : "running it whole",
       join(seeds, " and ")},
      ", with "));
}

// A launch for each worker that had one of the tests, as far as the last of them.
std::vector<runners::Selection> selections_for(const Recipe& recipe, const std::vector<Test>& tests) {
  static const runners::Selection of_the_job;
  std::vector<runners::Selection> selections;
  for (auto worker : detectors::up_to_last_of(tests, recipe.workers)) {
    worker.seeds.insert(recipe.seeds.begin(), recipe.seeds.end());
    selections.push_back(
        {runners::Selection::Mode::only, std::move(worker.tests), 1, &of_the_job, true, std::move(worker.seeds)});
  }
  if (selections.empty()) selections.push_back({.seeds = recipe.seeds});
  return selections;
}

Result<int> replay(const ReplayOptions& options) {
  client::Connection connection{options.server, client::project_name(options.server)};
  auto found = client::fetch_recipe(connection, RunId{options.run});
  if (!found) return fail(found.error());
  if (!options.test.text.empty()) {
    const auto test = client::choose_test(detectors::others_than({}, found->recipe.workers), options.test,
                                          fmt::format("in the order that is kept of run {}", options.run));
    if (!test) return fail(test.error());
    found->failed = {*test};
  }
  const auto words = options.command.words.empty() ? take_command(options, *found) : options.command;
  const auto command = words.and_then([](const auto& given) { return client::TestCommand::from(given); });
  if (!command) return fail(command.error());
  if (const auto here = client::Checkout{}.commit(); !here.empty() && !here.starts_with(found->run.commit))
    say_warning(fmt::format("it ran at {} on {}, and this checkout is at {}", shorten(found->run.commit, 60),
                            found->run.platform, here.substr(0, 12)));

  std::map<detectors::TestName, Counts> outcomes;
  bool failed = false;
  for (const auto& selection :
       command->selects_tests() ? selections_for(found->recipe, found->failed) : std::vector<runners::Selection>(1)) {
    say_plan(selection);
    const auto invocation = command->invoke(selection, {});
    if (!invocation) return fail(invocation.error());
    const auto report = invocation->read({});
    for (const auto& test : report.executions) outcomes[detectors::name_of_test(test)].add(test.outcome);
    for (const auto& problem : report.problems) say("problem: " + problem, Colour::red);
    failed |= !report.problems.empty() || (found->failed.empty() && report.counts.failed > 0);
    if (stop_signal() != 0) break;
  }
  for (const auto& test : found->failed) {
    const auto& counts = outcomes[{test.suite, test.name}];
    failed |= counts.failed > 0;
    say(fmt::format("{} {}", detectors::typed_name(test),
                    counts.failed > 0   ? "failed"
                    : counts.passed > 0 ? "passed this time"
                                        : "did not run"),
        counts.failed > 0 ? Colour::red : Colour::yellow);
  }
  return exit_code(!failed);
}

}  // namespace

void add_replay(Command& program) {
  auto command = program.subcommand(
      "replay", "Run what a run of CI ran, in its order and with its seeds, up to its failures",
      "Example: deflake replay 1234\nA command after -- takes the place of the run's own. Exits 1 if it fails again.");
  auto& options = command.does(replay);
  command.option("RUN", &options.run, "Its number").required();
  add_test_argument(command, options.test, false);
  add_test_command_flags(command, options.command);
  command.flag("--yes", options.yes, "Run the command of an untrusted upload without asking");
  add_server_flags(command, options.server);
}

}  // namespace deflake::cli
