#include "cli/causes/shared.hpp"
#include "cli/printing.hpp"
#include "wire/causes.hpp"

namespace deflake::cli {
namespace {

struct ProveOptions : ExperimentOptions {
  std::string issue;
};

// What is left to do for the tests to be enabled.
std::string way_to_release(const ClientList& list, const std::vector<Test>& tests) {
  std::set<std::string> numbers;
  bool by_hand = false;
  for (const auto& entry : list.entries) {
    const auto is_its = [&](const Test& test) { return std::ranges::count(entry.tests, test.id, &Test::id) > 0; };
    if (std::ranges::none_of(tests, is_its)) continue;
    numbers.insert("Fixes " + entry.listing.issue_name().text());
    by_hand |= entry.listing.manual && entry.listing.origin != Origin::imported;
  }
  return by_hand ? fmt::format(
                       "A person disabled it, so enable it when this change is merged, or close its issue with \"{}\"",
                       join(numbers, ", "))
                 : fmt::format("It is released when this change reaches trunk; say \"{}\" in its description",
                               join(numbers, ", "));
}

Result<int> prove(const ProveOptions& options) {
  if (options.issue.empty() == options.test.text.empty())
    return fail(Errc::malformed, "name one test, or an issue with --issue");
  const auto issue = parse_issue_name(options.issue);
  if (!issue && !options.issue.empty())
    return fail(Errc::malformed, "--issue must be a number, or a key such as SHOP-12");
  const auto prepared = prepare_repeats(options);
  if (!prepared) return fail(prepared.error());
  const auto deadline = options.budget.deadline();
  client::Session session{options.server, prepared->second};
  const auto& list = session.list();
  if (!list) return fail(Errc::not_found, "without the disable list, there is no telling how many passes are needed");
  const auto typed = issue ? client::TypedTest{issue->text()} : options.test;
  const auto tests = client::find_listed(*list, typed, session.run["platform"]);
  const auto attempts = tests.and_then(
      [&](const auto& listed) { return client::prove_fixes(prepared->first, session, listed, deadline); });
  if (!attempts) return fail(attempts.error());

  const auto all = [&](auto holds) { return std::ranges::all_of(*attempts, holds); };
  const bool did_its_share = all([](const auto& one) { return one.did_its_share; });
  const bool is_proved = did_its_share && all([](const auto& one) { return one.trial.is_proof(); });
  const bool is_shard = did_its_share && session.run.contains("shard");
  const auto verdict =
      is_proved  ? "Proven. " + way_to_release(*list, *tests)
      : is_shard ? "This shard has passed its share. The proof is whole once the others have"
      : all([](const auto& one) { return one.trial.counts.failed == 0; })
          ? "Not proven: it has not passed often enough. Its passes at this commit are kept, so run this again to go on"
          : "Not proven: it still fails";
  if (options.json) {
    const auto item = [](const client::ProofAttempt& one) {
      return wire::joined(wire::joined(wire::reference_to(one.test), wire::json_of(one.trial)),
                          {{"remark", wire::or_null(one.remark)}});
    };
    say_json({{"proved", is_proved}, {"summary", verdict}, {"tests", wire::array_of(*attempts, item)}});
  } else {
    std::ranges::for_each(*attempts, show_attempt);
    say(verdict, is_proved || is_shard ? Colour::green : Colour::red);
  }
  return exit_code(is_proved || is_shard);
}

}  // namespace

void add_prove(Command& program) {
  auto command = program.subcommand(
      "prove",
      "Repeat a listed test on its fix's branch, under conditions that made it fail, so that merging releases it",
      "Example: deflake prove test_login -- pytest\nExits 0 only if it passed often enough, or with --shard its share "
      "of that.");
  auto& options = command.does(prove);
  add_experiment_flags(command, options, false);
  command.option("--issue", &options.issue, "Every test of this issue, as #N does");
  add_run_parameters(command, options.run);
}

}  // namespace deflake::cli
