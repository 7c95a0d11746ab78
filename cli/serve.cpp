#include "server/serve.hpp"

#include "cli/flags.hpp"
#include "service/database.hpp"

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

struct BackupOptions {
  Parameters server;
  std::string destination;
};

struct CopyOptions {
  std::string from;
  std::string to;
};

// Adds the server's options, or only those that find the database.
void add_options(Command& command, Parameters& given, bool all) {
  for (const auto& [name, type, help, default_value] : server::option_list()) {
    if (!all && !is_among(name, {"db", "config"})) continue;
    add_parameter(command, given, std::string{name}, std::string{all || name == "config" ? help : "The SQLite file"})
        .type(std::string{type})
        .shows_default(default_value);
  }
}

Result<int> serve(const Parameters& given) {
  const auto config = server::load_config(given, true);
  if (!config) return fail(config.error());
  if (const auto served = server::serve(*config, greet); !served)
    return fail(Errc::invalid, "{}", served.error().detail);
  return success;
}

Result<int> back_up(const BackupOptions& options) {
  const auto& [given, destination] = options;
  const auto config = server::load_config(given, false);
  if (!config) return fail(config.error());
  if (service::is_postgres_url(config->options.database))
    return fail(Errc::unsupported, "`deflake backup` copies an SQLite file. For PostgreSQL, use pg_dump");
  if (const auto done = service::back_up(config->options.database, destination); !done) return fail(done.error());
  fmt::print("{} is backed up to {}\n", config->options.database, destination);
  return success;
}

Result<int> copy(const CopyOptions& options) {
  const auto& [from, to] = options;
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

void add_serve(Command& program) {
  auto serves = program.subcommand(
      "serve", "Run the server",
      "DEFLAKE_ADMIN_TOKEN sets the first token. Without any, the server is open, but only to this machine.");
  add_options(serves, serves.does(serve), true);

  auto backs_up = program.subcommand(
      "backup", "Copy the database to a file, even while it is served",
      "To restore it, stop the server, remove the database with its -wal and -shm files, and put the copy there.");
  auto& backup = backs_up.does(back_up);
  backs_up.option("FILE", &backup.destination, "The copy, which replaces a file of this name").required();
  add_options(backs_up, backup.server, false);

  auto copies =
      program.subcommand("copy", "Move an installation from SQLite to PostgreSQL",
                         "Stop the server first. The file stays as it is, and the copy is there whole or not at all.");
  auto& ends = copies.does(copy);
  copies.setting("--from", &ends.from, "The SQLite file").type("FILE").required();
  copies.setting("--to", &ends.to, "The postgresql:// URL of an empty database").type("URL").required();
}

}  // namespace deflake::cli
