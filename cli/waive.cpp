#include "cli/flags.hpp"
#include "cli/printing.hpp"

namespace deflake::cli {
namespace {

struct WaiveOptions : AskOptions {
  client::TypedTest test;
  std::optional<std::int64_t> pr;
  std::string branch;
  std::string reason;
};

Result<int> waive(const WaiveOptions& options) {
  if (options.pr.has_value() != options.branch.empty())
    return fail(Errc::malformed, "name the change with one of --pr and --branch");
  client::Connection connection{options.server, client::project_name(options.server)};
  Json body{{"pr", wire::or_null(options.pr)}, {"branch", wire::or_null(options.branch)}, {"reason", options.reason}};
  if (!options.test.text.empty()) {
    const auto test = client::find_test(connection, options.test);
    if (!test) return fail(test.error());
    body["test_id"] = test->id;
  }
  const auto waived = ask(connection, {"POST", "/waivers", {}, json_text(body)});
  if (!waived) return fail(waived.error());
  if (options.json) return say_json(*waived), success;
  for (const auto& decision : waived->at("items"))
    say("Waived " + title_of(text_of(decision.at("suite")), text_of(decision.at("name"))));
  say("Run the change's job again");
  return success;
}

}  // namespace

void add_waive(Command& program) {
  auto command = program.subcommand("waive", "Let a change through with the flaky tests that were found on it",
                                    "Example: deflake waive --pr 123 --reason 'the fix follows in #124'\n"
                                    "Without TEST, it waives all of them. Needs a maintainer's token.");
  auto& options = command.does(waive);
  add_known_test(command, options.test, false);
  command.option("--pr", &options.pr, "The pull request's number");
  command.option("--branch", &options.branch, "Or the branch");
  command.option("--reason", &options.reason, "Why, for the log").required();
  add_ask_flags(command, options);
}

}  // namespace deflake::cli
