#include "cli/flags.hpp"
#include "cli/printing.hpp"
#include "reports/encoding.hpp"

namespace deflake::cli {
namespace {

struct UndoOptions : AskOptions {
  std::string reason;

  // These take as long as the project is large.
  client::Connection connect_patiently(bool as_admin = false) const {
    auto patient = server;
    patient.timeout = std::max(patient.timeout, 600.0);
    patient.retries = false;
    if (as_admin && patient.token.empty()) patient.token = variable("DEFLAKE_ADMIN_TOKEN");
    return {patient, client::project_name(server)};
  }
};

struct VoidOptions : UndoOptions {
  Words ids;
  std::optional<std::string> job;
  std::optional<std::string> commit;
  std::optional<std::int64_t> token;
  std::optional<std::string> since;
  bool dry_run = false;
};

struct UnmergeOptions : UndoOptions {
  client::TypedTest test;
};

struct ScrubOptions : UndoOptions {
  std::string file;
};

void show_voided(const Json& voided) {
  const auto& runs = voided.at("runs");
  Words ids;
  for (const auto& id : runs) ids.push_back(text_of(id));
  if (runs.empty()) return say("No run that still counts matches");
  say(fmt::format("{} {}: {}", voided.at("dry_run").get<bool>() ? "Would void" : "Voided",
                  count_of(std::ssize(runs), "run"), shorten(join(ids, ", "), 400)));
  for (const auto& decision : voided.at("decisions")) {
    if (decision.at("action") == "void") continue;
    say(fmt::format("{} {}: {}", text_of(decision.at("action")),
                    title_of(text_of(decision.at("suite")), text_of(decision.at("name"))),
                    text_of(decision.at("reason"))));
  }
}

Result<int> void_runs(const VoidOptions& options) {
  Json body{{"job", wire::or_null(options.job)},
            {"commit", wire::or_null(options.commit)},
            {"token", wire::or_null(options.token)},
            {"since", wire::or_null(options.since)},
            {"reason", options.reason},
            {"dry_run", options.dry_run}};
  for (const auto& word : options.ids) {
    const auto id = parse_integer(word);
    if (!id)
      return fail(Errc::malformed, "{} is no run's id. To void a commit's or a job's runs, use --commit or --job",
                  quote(word));
    body["ids"].push_back(*id);
  }
  if (options.ids.empty() && !options.job && !options.commit && !options.token)
    return fail(Errc::malformed, "name the runs by their ids, or with --job, --commit or --sent-by");
  auto connection = options.connect_patiently();
  const auto voided = ask(connection, {"POST", "/runs/void", {}, json_text(body)});
  if (!voided) return fail(voided.error());
  options.json ? say_json(*voided) : show_voided(*voided);
  return success;
}

Result<int> unmerge(const UnmergeOptions& options) {
  auto connection = options.connect_patiently();
  const auto test = client::find_test(connection, options.test);
  if (!test) return fail(test.error());
  const auto decision =
      ask(connection, {"DELETE", fmt::format("/tests/{}/merge", test->id), {{"reason", options.reason}}});
  if (!decision) return fail(decision.error());
  options.json ? say_json(*decision) : say(title_of(test->suite, test->name) + " has its own history and entry again");
  return success;
}

Result<int> scrub(const ScrubOptions& options) {
  const auto text =
      options.file.empty()
          ? Result<std::string>{}
          : (options.file == "-" ? client::read_input() : client::read_bytes(options.file)).map(reports::to_utf8);
  if (!text) return fail(text.error());
  auto texts = split(*text, "\r\n");
  for (auto& secret : texts) secret = trim(secret);
  std::erase(texts, "");
  if (texts.empty() && !options.file.empty()) return fail(Errc::invalid, "{} holds no secret", quote(options.file));
  auto connection = options.connect_patiently(true);
  const auto decision =
      ask(connection, {"POST", "/scrub", {}, json_text(Json{{"texts", texts}, {"reason", options.reason}})});
  if (!decision) return fail(decision.error());
  options.json ? say_json(*decision)
               : say(fmt::format("Redacted {}. Issues that were posted already, and backups, are as they were",
                                 count_of(decision->at("evidence").at("texts_changed"), "stored text")));
  return success;
}

Result<int> delete_project(const UndoOptions& options) {
  auto connection = options.connect_patiently(true);
  const auto event = ask(connection, {"DELETE", "", {{"confirm", options.server.project}, {"reason", options.reason}}});
  if (!event) return fail(event.error());
  options.json ? say_json(*event) : say(fmt::format("The project {} is deleted", options.server.project));
  return success;
}

void add_undo_flags(Command& command, UndoOptions& options) {
  command.option("--reason", &options.reason, "Why, for the log");
  add_ask_flags(command, options);
}

}  // namespace

void add_undo(Command& program) {
  auto unmerges = program.subcommand("unmerge", "Undo a merge", "TEST is the old test, which was merged into another.");
  auto& unmerged = unmerges.does(unmerge);
  add_known_test(unmerges, unmerged.test);
  add_undo_flags(unmerges, unmerged);

  auto voids = program.subcommand("void", "Make runs count for nothing, and decide again what was decided from them",
                                  "Example: deflake void --job gpu --since 2026-03-01 --reason 'bad driver' --dry-run");
  auto& voided = voids.does(void_runs);
  voids.option("RUN", &voided.ids, "The runs' ids. Or else, all runs that have each of the next three that you give");
  voids.option("--job", &voided.job, "A CI job, with all its legs");
  voids.option("--commit", &voided.commit, "A commit");
  voids.option("--sent-by", &voided.token, "A token's id, as `deflake token list` shows it").type("ID");
  voids.option("--since", &voided.since, "Only those that arrived since then").type("TIME");
  voids.flag("--dry-run", voided.dry_run, "Only say which runs those are");
  add_undo_flags(voids, voided);

  auto scrubs =
      program.subcommand("scrub", "Take secrets out of what is stored",
                         "It redacts the well-known shapes and the project's secret_patterns. Needs an admin's token.");
  auto& scrubbed = scrubs.does(scrub);
  scrubs.option("--secrets", &scrubbed.file, "More secrets, one to a line; - for standard input").type("FILE");
  add_undo_flags(scrubs, scrubbed);

  auto deletes = program.subcommand("delete-project", "Delete a project with all that it holds, for good",
                                    "Needs an admin's token.");
  auto options = std::make_shared<UndoOptions>();
  auto name = std::make_shared<std::string>();
  deletes.option("NAME", name.get(), "The project. It is never taken from a variable or the checkout").required();
  add_undo_flags(deletes, *options);
  deletes.does([options, name] {
    options->server.project = *name;
    return name->empty() ? fail(Errc::malformed, "name the project") : delete_project(*options);
  });
}

}  // namespace deflake::cli
