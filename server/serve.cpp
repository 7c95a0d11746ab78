#include "server/serve.hpp"

#include <csignal>
#include <filesystem>

#include <spdlog/spdlog.h>

#include "server/config.hpp"
#include "server/dispatcher.hpp"
#include "server/http_server.hpp"
#include "storage/database.hpp"

namespace deflake::server {

Result<void> serve(const Options& options, const std::function<void(const std::string&)>& ready) {
  if (options.database.starts_with("postgresql://") || options.database.starts_with("postgres://")) {
    return fail(Errc::unsupported, "--db must be the path of an SQLite file: PostgreSQL is not supported");
  }
  // A closed pipe or a limit on file size must be an error of one write, and not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  const auto config = options.config.empty() ? Config{} : read_config(options.config);
  if (!config) return fail(config.error());
  const auto http = HttpServer::listen(options);
  if (!http) return fail(http.error());
  const auto database = storage::Database::open(options.database);
  if (!database) return fail(database.error());
  const service::Service service{**database, options.limits, config->settings};
  // Bodies spool beside the database, since the usual temporary folder may be memory.
  Dispatcher dispatcher{service, std::filesystem::absolute(options.database).parent_path()};

  spdlog::info("serving {} at {}", options.database, (*http)->address());
  ready((*http)->address());
  (*http)->run(dispatcher);
  spdlog::info("stopped");
  return {};
}

}  // namespace deflake::server
