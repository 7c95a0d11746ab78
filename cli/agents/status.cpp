#include "cli/entries.hpp"
#include "cli/flags.hpp"

namespace deflake::cli {
namespace {

struct StatusOptions : AskOptions {
  std::int64_t pr = 0;
  Parameters query{{"limit", "20"}, {"advice", "true"}, {"as_status", "true"}};
};

void show_step(const Json& step) {
  const auto& test = step.at("test");
  const auto subject = join_present({test.is_null() ? "" : title(test), text_of(step.at("job"))}, " in ");
  say("  " + join_present({subject, text_of(step.at("reason"))}, ": "));
  if (const auto message = text_of(step.at("message")); !message.empty())
    say("    | " + shorten(message.substr(0, message.find('\n')), 300));
  say("    Next: " + text_of(step.at("next")));
  if (const auto& missing = step.at("missing_proof"); !missing.is_null() && !missing.at("remedy").is_null())
    say("    Proof: " + text_of(missing.at("remedy")));
  if (!step.at("command").is_null()) say("    Try: " + text_of(step.at("command")));
  if (!step.at("log_url").is_null()) say("    Log: " + text_of(step.at("log_url")));
}

Result<int> status(const StatusOptions& options) {
  auto connection = options.connect();
  const auto verdict = ask(connection, {.path = fmt::format("/pulls/{}", options.pr), .query = options.query});
  if (!verdict) return fail(verdict.error());
  const auto& advice = verdict->at("advice");
  const bool can_merge = verdict->at("ok");
  if (options.json) {
    say_json(wire::joined({{"pr", options.pr},
                           {"commit", verdict->at("commit")},
                           {"status", verdict->at("status")},
                           {"trusted", verdict->at("trusted")},
                           {"can_merge", can_merge}},
                          advice));
    return exit_code(can_merge);
  }
  say(fmt::format("Pull request {} {}, by {} at {}{}", options.pr,
                  can_merge                           ? "can merge"
                  : verdict->at("status") == "failed" ? "cannot merge"
                                                      : "cannot merge yet",
                  count_of(std::ssize(verdict->at("jobs")), "job"), text_of(verdict->at("commit")).substr(0, 12),
                  verdict->at("trusted") == true ? "" : ", as untrusted uploads report"),
      can_merge ? Colour::green : Colour::red);
  if (!can_merge) say(text_of(advice.at("answer")));
  for (const auto& step : advice.at("steps")) show_step(step);
  if (advice.at("left_out") > 0) say(fmt::format("  And {} more", text_of(advice.at("left_out"))));
  return exit_code(can_merge);
}

}  // namespace

void add_status(Command& program) {
  auto command = program.subcommand("status", "Say whether a pull request can merge, and if not, what to do next",
                                    "Example: deflake status --pr 123\nExits 0 only if it can.");
  auto& options = command.does(status);
  command.option("--pr", &options.pr, "Its number").required();
  command.option(
      "--head", [&options](const std::string& commit) { options.query["head"] = commit; },
      "Its newest commit, so that an earlier push cannot answer for that");
  command.option(
      "--jobs", [&options](const std::string& jobs) { options.query["jobs"] = jobs; },
      "The jobs that must have reported: unit,lint");
  add_ask_flags(command, options);
}

}  // namespace deflake::cli
