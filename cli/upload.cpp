#include "cli/flags.hpp"
#include "cli/printing.hpp"
#include "cli/verdict.hpp"
#include "client/kept_uploads.hpp"
#include "client/session.hpp"
#include "wire/responses.hpp"

namespace deflake::cli {
namespace {

struct UploadOptions : AskOptions {
  Words reports;
  Parameters run;
  bool gate = false;
};

struct FlushOptions {
  client::Options server;
  bool list = false;
  Words drop;
};

Result<int> upload(const UploadOptions& options) {
  const auto files = client::read_named_files(options.reports);
  if (!files) return fail(files.error());
  const auto report = client::read_files(*files, options.run);
  if (!report) return fail(Errc::invalid, "{}", report.error().detail);
  // What a native report says of its own run comes before what we could find out.
  auto given = options.run;
  given.insert(report->parameters.begin(), report->parameters.end());
  const auto run = client::describe_run(
      given, [&] { return client::runtime_of(*files); }, client::Tested::earlier);
  if (!run) return fail(run.error());

  client::Session session{options.server, *run};
  if (options.gate) session.list();
  const auto answer = session.submit(*files);
  if (!answer) return fail(Errc::invalid, "{}", answer.error().detail);
  // A verdict that says "ok" must not be the last word of a command that fails.
  if (session.lost() && !options.gate && !options.json) return fail(Errc::invalid, "the run is not stored");
  options.json ? say_json(Json::parse(answer->json.empty() ? wire::to_json<RunAnswer>(*answer, {}) : answer->json))
               : show_verdict(*answer);
  return (options.gate ? answer->run.ok : !session.lost()) ? success : failure;
}

void list_kept(const client::Options& options) {
  std::vector<Words> rows{{"Id", "State", "Time", "Server", "Project", "Commit", "Job"}};
  for (auto& kept : client::kept_uploads(options)) {
    auto& run = kept.request.query;
    rows.push_back({kept.id(),
                    !kept.damage.empty() ? "damaged"
                    : kept.is_refused()  ? "refused"
                                         : "waiting",
                    run["time"], kept.server, kept.project, run["commit"].substr(0, 12),
                    join_present({run["platform"], run["job"], run["shard"]}, " ")});
  }
  rows.size() > 1 ? say_table(rows) : say("No upload is kept");
}

Result<int> flush(const FlushOptions& options) {
  if (options.list && !options.drop.empty()) return fail(Errc::malformed, "give --list or --drop, and not both");
  if (!options.drop.empty()) {
    const auto dropped = client::drop_kept_uploads(options.server, options.drop);
    if (!dropped) return fail(dropped.error());
    say("Dropped " + count_of(*dropped, "upload"));
  }
  if (options.list) list_kept(options.server);
  if (options.list || !options.drop.empty()) return success;
  const auto [sent, left] = client::send_kept_uploads(options.server);
  say(fmt::format("Sent {}{}", count_of(sent, "upload"), left > 0 ? fmt::format("; {} not sent", left) : ""));
  return left > 0 ? failure : success;
}

}  // namespace

void add_upload(Command& program) {
  auto uploads =
      program.subcommand("upload", "Upload reports as one run",
                         "Example: deflake upload --exit-code $? 'reports/**/*.xml'\n"
                         "Exits 0 when the run is stored, or kept for `deflake flush`; 1 when it is refused.");
  auto& options = uploads.does(upload);
  add_reports_argument(uploads, options.reports);
  add_parameter(uploads, options.run, "exit_code",
                "The runner's. Send it: many crashes leave a report that looks green");
  uploads.flag(
      "--finished", [&options](const std::string& value) { options.run["finished"] = value; },
      "The runner never stops early, so tests that are missing were removed");
  uploads.flag("--gate", options.gate, "Exit 1 unless the verdict is ok");
  add_ask_flags(uploads, options);
  add_run_parameters(uploads, options.run);

  auto flushes = program.subcommand("flush", "Send the uploads that were kept while the server was down",
                                    "Exits 1 if any is left.");
  auto& flushed = flushes.does(flush);
  flushes.flag("--list", flushed.list, "Show them, and send none");
  flushes.option("--drop", &flushed.drop, "Delete these, and send none: ids from --list, or all")
      .type("ID")
      .repeatable(',');
  add_server_flags(flushes, flushed.server);
}

}  // namespace deflake::cli
