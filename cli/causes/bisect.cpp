#include <cmath>

#include "cli/causes/shared.hpp"
#include "cli/printing.hpp"
#include "client/causes/abilities.hpp"
#include "client/causes/bisecting.hpp"
#include "detectors/causes/proving.hpp"

namespace deflake::cli {
namespace {

struct BisectOptions : ExperimentOptions {
  std::string good;
  std::string bad;
  std::string build;
  double confidence = 0.99;
  ConditionFlags conditions;
};

// A flake may well have come in some time before it was first seen: so far back, one time in a hundred.
std::string suggest_good_end(const client::Checkout& checkout, const std::string& bad,
                             const client::Knowledge& knowledge) {
  if (auto good = checkout.resolve(knowledge.last_good); !good.empty()) return good;
  const auto seen = checkout.resolve(knowledge.first_bad);
  if (knowledge.first_bad.empty()) return "";
  const auto back = std::llround(std::clamp(-std::log(0.01) / std::max(knowledge.rate, 0.001), 20.0, 1000.0));
  const auto earlier = checkout.git(
      {"rev-list", "--first-parent", fmt::format("--max-count={}", back), seen.empty() ? bad : seen, "--"});
  return earlier.substr(earlier.rfind('\n') + 1);
}

Result<Words> commits_between_ends(const BisectOptions& options, const client::Checkout& checkout,
                                   const client::Knowledge& knowledge) {
  if (checkout.commit().empty()) return fail(Errc::malformed, "this is no git checkout");
  const auto suggested = checkout.resolve(knowledge.first_bad);
  const auto bad = !options.bad.empty()                         ? checkout.resolve(options.bad)
                   : suggested.empty() || !options.good.empty() ? checkout.commit()
                                                                : suggested;
  if (bad.empty()) return fail(Errc::malformed, "--bad {} is no commit of this checkout", quote(options.bad));
  const auto good = options.good.empty() ? suggest_good_end(checkout, bad, knowledge) : checkout.resolve(options.good);
  if (good.empty() && options.good.empty())
    return fail(Errc::malformed,
                "name a commit at which the test was sound with --good. No history of it suggests one");
  if (good.empty()) return fail(Errc::malformed, "--good {} is no commit of this checkout", quote(options.good));
  if (good == bad || checkout.git({"merge-base", good, bad}) != good)
    return fail(Errc::malformed, "the good end, {}, must be an ancestor of the bad one, {}", good.substr(0, 12),
                bad.substr(0, 12));
  const auto listed = good + "\n" + checkout.git({"rev-list", "--first-parent", "--reverse", bad, "^" + good, "--"});
  const auto commits = split(listed, "\n");
  say_note(fmt::format("looking among the {} after {}, up to {}", count_of(std::ssize(commits) - 1, "commit"),
                       good.substr(0, 12), bad.substr(0, 12)));
  return Words{commits.begin(), commits.end()};
}

void show_bisected_as_json(const client::Bisected& found, bool is_sure) {
  auto trials = Json::array();
  for (const auto& [commit, counts] : found.trials)
    trials.push_back({{"commit", commit}, {"passed", counts.passed}, {"failed", counts.failed}});
  // Each of a stretch is as likely as the others.
  say_json({{"commit", found.is_older ? Json{} : Json(found.suspects.back())},
            {"confidence", found.confidence / static_cast<double>(found.is_older ? 1 : found.suspects.size())},
            {"finished", is_sure},
            {"suspects", found.is_older ? Words{} : found.suspects},
            {"older_than_good", found.is_older},
            {"skipped", found.skipped},
            {"trials", trials},
            {"launches", found.launches}});
}

void show_bisected(const client::Bisected& found, bool is_sure, const client::Checkout& checkout) {
  const auto odds = fmt::format("{:.3g}%", std::floor(1000 * found.confidence) / 10);
  if (found.is_older)
    return say(fmt::format("It was flaky at the good end already, with a confidence of {}. Name an earlier one", odds),
               Colour::yellow);
  say(fmt::format(
          "{} {}, with a confidence of {}:",
          is_sure ? "The flake came in with" : "The search was cut short. So far the likeliest is",
          found.suspects.size() == 1 ? "this commit" : "one of these commits, of which only the last can be tested",
          odds),
      is_sure ? Colour::green : Colour::yellow);
  for (const auto& commit : found.suspects) say("  " + checkout.git({"log", "-1", "--format=%H %s", commit, "--"}));
  if (found.is_new_there) say("Before that the test is not there under this name, or one that it must follow is not");
  say(fmt::format("That took {} at {}", count_of(found.launches, "launch", "launches"),
                  count_of(std::ssize(found.trials), "commit")));
}

Result<std::optional<Conditions>> conditions_to_bisect(const BisectOptions& options, const client::Invoker& command,
                                                       const client::Knowledge& knowledge) {
  if (!options.conditions.is_given()) {
    const auto& diagnosis = knowledge.diagnosis;
    if (!diagnosis || !detectors::can_prove(*diagnosis)) return std::nullopt;
    say_note("going by its diagnosis: " + diagnosis->summary);
    return detectors::conditions_of_proof(*diagnosis, 1);
  }
  auto conditions = options.conditions.read(command);
  if (conditions && std::ranges::count(conditions->after, "", &Test::name) > 0)
    return fail(Errc::malformed, "here, --after takes SUITE::NAME or a node id");
  return conditions;
}

Result<int> bisect(const BisectOptions& options) {
  const auto command = client::command_to_experiment_with(options.command);
  if (!command) return fail(command.error());
  if (command->runner()->is_built_apart && options.build.empty())
    return fail(Errc::malformed, "{} runs programs that are built first, so give the command for that with --build",
                command->runner()->name);
  const auto known = ask_about_test(options);
  const client::Checkout checkout;
  const auto commits = commits_between_ends(options, checkout, known.knowledge);
  if (!commits) return fail(commits.error());
  const auto conditions = conditions_to_bisect(options, *command, known.knowledge);
  if (!conditions) return fail(conditions.error());
  const auto found = client::bisect(
      *command, checkout,
      {options.test, known.test, *commits, *conditions, options.build, options.confidence, options.budget.deadline()});
  if (!found) return stop_signal() != 0 ? Result<int>{exit_code(false)} : fail(found.error());
  const bool is_sure = found->confidence >= options.confidence;
  options.json ? show_bisected_as_json(*found, is_sure) : show_bisected(*found, is_sure, checkout);
  return exit_code(is_sure && !found->is_older);
}

}  // namespace

void add_bisect(Command& program) {
  auto command =
      program.subcommand("bisect", "Find the commit that made a test flaky, in a worktree of its own. Needs no server",
                         "Example: deflake bisect test_cart.py::test_pay --good v1.4 --bad main -- pytest\n"
                         "With --server, history suggests the two ends. Exits 0 if it is sure of the commit.");
  auto& options = command.does(bisect);
  add_experiment_flags(command, options);
  command.option("--good", &options.good, "A commit at which the test was sound").type("COMMIT");
  command.option("--bad", &options.bad, "A later one at which it is flaky. Default: HEAD").type("COMMIT");
  command
      .option("--build", &options.build,
              "A shell command to run at the root of each commit. Where it fails, that is skipped")
      .type("COMMAND");
  command.option("--confidence", &options.confidence, "When to stop. Default: 0.99").between_reals(0.5, 0.9999);
  add_parameter(command, options.run, "platform", "Whose history to go by. Default: the operating system");
  add_condition_flags(command, options.conditions);
}

}  // namespace deflake::cli
