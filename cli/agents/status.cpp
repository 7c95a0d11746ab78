#include "cli/entries.hpp"
#include "cli/flags.hpp"
#include "detectors/causes/diagnosis_text.hpp"
#include "model/door/finding.hpp"

namespace deflake::cli {
namespace {

struct StatusOptions : AskOptions {
  std::int64_t pr = 0;
  Parameters query{{"limit", "20"}};
};

Json step(const std::string& problem, const std::string& message, const std::string& advice,
          const std::string& command = "") {
  return {
      {"problem", problem}, {"message", wire::or_null(message)}, {"next", advice}, {"command", wire::or_null(command)}};
}

std::string advice_on(const Json& failure) {
  const auto cause = text_of(failure.at("cause"));
  if (cause == "infrastructure") return "The machine failed, so run the job again";
  if (cause == "broken_trunk") return "Trunk is broken too, so rebase once it is mended";
  if (!failure.at("attempts_to_settle").is_null())
    return "It may be its known flake. Run the job again with --retries, and fix it if it never passes";
  if (cause == "new_flake")
    return "It has begun to flake on this change. Find out why with `deflake diagnose`, and fix that";
  return "Make it pass, or change it if the change means to";
}

std::string replay_of(const Json& failure) {
  auto words = detectors::words_to_name({.suite = failure.at("suite"), .name = failure.at("name")});
  words.insert(words.begin(), {"deflake", "replay", text_of(failure.at("run"))});
  return shell_command(words);
}

void add_steps(const Json& job, std::int64_t pr, Json& steps) {
  const auto where =
      join_present({text_of(job.at("job")), text_of(job.at("platform")), text_of(job.at("variant"))}, " ");
  if (job.at("missing_shards") > 0)
    steps.push_back(step(fmt::format("{} lacks {} of its shards", where, text_of(job.at("missing_shards"))), "",
                         "Wait for them, or run them again"));
  if (job.at("status") != "failed") return;
  std::set<std::string> stopped;
  for (const auto& finding : job.at("findings")) {
    if (!is_among(text_of(finding.at("state")), {"found", "standing"})) continue;
    stopped.insert(title(finding));
    steps.push_back(
        step(fmt::format("{} is flaky on this change, in {}: {}", title(finding), where, text_of(finding.at("reason"))),
             text_of(finding.at("message")),
             fmt::format("Fix it and push, since a rerun clears nothing. A maintainer can `deflake waive --pr {}`", pr),
             text_of(finding.at("command"))));
  }
  for (const auto& failure : job.at("failures")) {
    if (failure.at("excused") == true || stopped.contains(title(failure))) continue;
    steps.push_back(step(fmt::format("{} failed in {}: {}", title(failure), where, text_of(failure.at("reason"))),
                         text_of(failure.at("message")), advice_on(failure), replay_of(failure)));
  }
  for (const auto& problem : job.at("problems")) {
    if (text_of(problem) != stopped_at_the_door)
      steps.push_back(step("Something went wrong outside the tests of " + where, text_of(problem),
                           "Mend that, and run the job again"));
  }
  for (const auto& kind : job.at("left_out")) {
    if (kind.at("excused") == false)
      steps.push_back(
          step(fmt::format("{} more failed in {}", text_of(kind.at("failures")), where), "", "Begin with those above"));
  }
}

Result<int> status(const StatusOptions& options) {
  auto connection = options.connect();
  const auto verdict = ask(connection, {.path = fmt::format("/pulls/{}", options.pr), .query = options.query});
  if (!verdict) return fail(verdict.error());
  auto steps = Json::array();
  for (const auto& job : verdict->at("jobs")) add_steps(job, options.pr, steps);
  for (const auto& job : verdict->at("missing_jobs"))
    steps.push_back(step(text_of(job) + " has not reported", "", "Wait for it, or start it"));
  const bool can_merge = verdict->at("ok");
  if (!can_merge && steps.empty())
    steps.push_back(step("Its newest push has not reported in full", "", "Wait for its jobs"));
  if (options.json) {
    say_json({{"pr", options.pr},
              {"commit", verdict->at("commit")},
              {"status", verdict->at("status")},
              {"trusted", verdict->at("trusted")},
              {"can_merge", can_merge},
              {"steps", steps}});
    return exit_code(can_merge);
  }
  say(fmt::format("Pull request {} {}, by {} at {}{}", options.pr,
                  can_merge                           ? "can merge"
                  : verdict->at("status") == "failed" ? "cannot merge"
                                                      : "cannot merge yet",
                  count_of(std::ssize(verdict->at("jobs")), "job"), text_of(verdict->at("commit")).substr(0, 12),
                  verdict->at("trusted") == true ? "" : ", as untrusted uploads report"),
      can_merge ? Colour::green : Colour::red);
  for (const auto& one : steps) {
    say("  " + text_of(one.at("problem")));
    if (const auto message = text_of(one.at("message")); !message.empty())
      say("    | " + shorten(message.substr(0, message.find('\n')), 300));
    say("    Next: " + text_of(one.at("next")));
    if (!one.at("command").is_null()) say("    Try: " + text_of(one.at("command")));
  }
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
