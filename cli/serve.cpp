#include "server/serve.hpp"

#include <cstdio>
#include <memory>

#include <CLI/CLI.hpp>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/flags.hpp"

namespace deflake::cli {
namespace {

struct Flags {
  server::Options options;
  std::int64_t client_timeout = options.client_timeout.count();
  std::size_t max_upload_mib = options.limits.upload_bytes >> 20;
  std::string log_level = "info";
};

void greet(const std::string& address) {
  fmt::print(R"(deflake is listening on {0}
Try an upload:

  curl '{0}/api/v1/projects/demo/runs?commit=abc123&platform=linux&branch=main' \
    --data-binary '{{"results": [{{"name": "test_login", "status": "failed"}}, {{"name": "test_login", "status": "passed"}}]}}'

)",
             address);
  std::fflush(stdout);
}

int serve(Flags flags) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("deflake"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog::level::from_str(flags.log_level));
  flags.options.client_timeout = std::chrono::seconds{flags.client_timeout};
  flags.options.limits.upload_bytes = flags.max_upload_mib << 20;
  const auto served = server::serve(flags.options, greet);
  if (!served) fmt::print(stderr, "deflake: {}\n", served.error().detail);
  return served ? success : failure;
}

}  // namespace

void add_serve(CLI::App& app, Action& action) {
  const auto flags = std::make_shared<Flags>();
  auto* command = app.add_subcommand("serve", "Run the server");
  command->option_defaults()->always_capture_default();
  command->add_option("--db", flags->options.database, "The SQLite file, which is created if missing")
      ->type_name("FILE")
      ->envname("DEFLAKE_DB");
  command->add_option("--listen", flags->options.listen, "The address to listen on; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->envname("DEFLAKE_LISTEN");
  command->add_option("--config", flags->options.config, "A TOML file of projects' settings")
      ->type_name("FILE")
      ->envname("DEFLAKE_CONFIG");
  command->add_option("--max-upload-mib", flags->max_upload_mib, "The largest upload, after decompression")
      ->check(CLI::Range(1, 2047))
      ->envname("DEFLAKE_MAX_UPLOAD_MIB");
  command->add_option("--client-timeout", flags->client_timeout, "Seconds that a client may stay silent")
      ->check(CLI::Range(1, 86400))
      ->envname("DEFLAKE_CLIENT_TIMEOUT");
  command->add_option("--log-level", flags->log_level, "debug also logs each successful GET")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}))
      ->envname("DEFLAKE_LOG_LEVEL");
  command->callback([flags, &action] { action = [flags] { return serve(*flags); }; });
}

}  // namespace deflake::cli
