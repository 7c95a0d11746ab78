#include "server/serve.hpp"

#include <chrono>
#include <memory>
#include <string>

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "model/quarantine/decision.hpp"
#include "service/database.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

void greet(const std::string& address, bool open) {
  fmt::print("deflake is listening on {}\n", address);
  if (open) {
    fmt::print(R"(Try an upload:
  curl '{}/api/v1/projects/demo/runs?commit=abc123&platform=linux&branch=main' \
    --data-binary '{{"results": [{{"name": "test_login", "status": "failed"}}, {{"name": "test_login", "status": "passed"}}]}}'
)",
               address);
  }
  std::fflush(stdout);
}

// Adds the server's options, or only those that find the database, and collects what is given for them.
std::shared_ptr<Parameters> add_options(CLI::App& command, bool all) {
  auto given = std::make_shared<Parameters>();
  for (const auto& [name, type, help, default_value] : server::option_list()) {
    if (!all && !is_among(name, {"db", "config"})) continue;
    const auto flag = replace_all(name, "_", "-");
    const auto set = [given, key = std::string{name}](const std::string& value) { (*given)[key] = value; };
    command
        .add_option_function<std::string>("--" + flag, set,
                                          std::string{all || name == "config" ? help : "The SQLite file"})
        ->type_name(std::string{type})
        ->default_str(default_value)
        ->envname(variable_for(flag));
  }
  return given;
}

Result<int> serve(const Parameters& given) {
  const auto config = server::load_config(given, true);
  if (!config) return fail(config.error());
  if (const auto served = server::serve(*config, greet); !served)
    return fail(Errc::invalid, "{}", served.error().detail);
  return success;
}

Result<int> back_up(const Parameters& given, const std::string& destination) {
  const auto config = server::load_config(given, false);
  if (!config) return fail(config.error());
  if (service::is_postgres_url(config->options.database))
    return fail(Errc::unsupported, "`deflake backup` copies an SQLite file. For PostgreSQL, use pg_dump");
  if (const auto done = service::back_up(config->options.database, destination); !done) return fail(done.error());
  fmt::print("{} is backed up to {}\n", config->options.database, destination);
  return success;
}

Result<int> copy(const std::string& from, const std::string& to) {
  std::chrono::steady_clock::time_point next;
  const auto copied = service::copy_database(from, to, [&](const service::CopyProgress& done) {
    if (const auto now = std::chrono::steady_clock::now(); now >= next || done.rows == done.total) {
      next = now + std::chrono::seconds{2};
      fmt::print(stderr, "{} {} of {} rows ({}%){}\n",
                 done.stage == service::CopyProgress::Stage::copying ? "Copied" : "Verified", with_commas(done.rows),
                 with_commas(done.total), 100 * done.rows / done.total,
                 done.rows == done.total ? "" : fmt::format(", now in {}", done.table));
    }
  });
  if (!copied) return fail(copied.error());
  fmt::print("{} is copied to {} and verified: {}, {} rows\n", from, service::without_secrets(to),
             count_of(copied->projects, "project"), with_commas(copied->rows));
  return success;
}

}  // namespace

void add_server_commands(CLI::App& app, Action& action) {
  auto* serves = app.add_subcommand("serve", "Run the server");
  serves->footer(
      "DEFLAKE_ADMIN_TOKEN sets the first token. Without any, the server is open, but only to this machine.");
  serves->callback([given = add_options(*serves, true), &action] { action = [given] { return serve(*given); }; });

  auto* backs_up = app.add_subcommand("backup", "Copy the database to a file, even while it is served");
  backs_up->footer(
      "To restore it, stop the server, remove the database with its -wal and -shm files, and put the copy there.");
  const auto destination = std::make_shared<std::string>();
  backs_up->add_option("FILE", *destination, "The copy, which replaces a file of this name")->required();
  backs_up->callback([given = add_options(*backs_up, false), destination, &action] {
    action = [given, destination] { return back_up(*given, *destination); };
  });

  auto* copies = app.add_subcommand("copy", "Move an installation from SQLite to PostgreSQL");
  copies->footer("Stop the server first. The file stays as it is, and the copy is there whole or not at all.");
  const auto ends = std::make_shared<std::pair<std::string, std::string>>();
  copies->add_option("--from", ends->first, "The SQLite file")->type_name("FILE")->envname("DEFLAKE_FROM")->required();
  copies->add_option("--to", ends->second, "The postgresql:// URL of an empty database")
      ->type_name("URL")
      ->envname("DEFLAKE_TO")
      ->required();
  copies->callback([ends, &action] { action = [ends] { return copy(ends->first, ends->second); }; });
}

}  // namespace deflake::cli
