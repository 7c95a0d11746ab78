#include "server/serve.hpp"

#include <cstdlib>

#include <spdlog/spdlog.h>

#include "bot/bot.hpp"
#include "server/background.hpp"
#include "server/http/listener.hpp"
#include "server/log.hpp"
#include "server/process.hpp"
#include "service/projects/secrets.hpp"

namespace deflake::server {
namespace {

constexpr std::size_t long_secret = 16;

// Empty where there is none.
Result<std::string> admin_token_digest(const Options& options) {
  const auto* const variable = std::getenv("DEFLAKE_ADMIN_TOKEN");
  std::string token{trim(variable == nullptr ? "" : variable)};
  if (!options.admin_token_file.empty()) {
    const auto text = read_text_file(options.admin_token_file);
    if (!text) return fail(text.error());
    token = trim(*text);
    if (token.empty()) return fail(Errc::invalid, "--admin-token-file {} is empty", options.admin_token_file);
  }
  if (token.empty()) return "";
  if (token.size() < long_secret)
    spdlog::warn("the admin token is short enough to guess: `openssl rand -hex 32` makes a good one");
  return service::sha256(token);
}

}  // namespace

Result<void> serve(const Config& config, const std::function<void(const std::string& address, bool open)>& ready) {
  const auto& options = config.options;
  prepare_process();
  start_log(options);
  const auto admin = admin_token_digest(options);
  if (!admin) return fail(admin.error());
  const auto http = Listener::listen(options);
  if (!http) return fail(http.error());
  const auto database =
      service::Database::open(options.database, {options.database_connections, options.database_standby == "wait"});
  if (!database) return fail(database.error());
  service::Service service{**database,
                           options.limits,
                           config.settings,
                           *admin,
                           bot::channels_of(config.bot),
                           bot::forge_facts_of(config.bot)};
  if ((*database)->engine().is_shared()) {
    service.last_known = std::make_unique<service::LastKnown>();
    service.started = wall_clock();
    service::remember_everything(service, true);
  }
  const auto address = options.access.public_url.empty() ? (*http)->address() : options.access.public_url;
  auto bindings = config.job_bindings;
  for (auto& binding : bindings) {
    if (binding.audience.empty()) binding.audience = address;
  }
  api::ServerState server{service, options.access, std::move(bindings),
                          options.clients_dir.empty() ? api::usual_folder_of_clients().string() : options.clients_dir};
  if (server.is_open() && !(*http)->is_loopback()) {
    return fail(Errc::invalid,
                "--listen {} would let anyone on the network disable tests, as no token is configured. Set "
                "DEFLAKE_ADMIN_TOKEN to a long secret, or listen on 127.0.0.1",
                options.listen);
  }
  const bot::Bot bot{service, config.bot, address};
  server.take_webhook = std::bind_front(&bot::Bot::take_webhook, &bot);
  server.send_test_message = std::bind_front(&bot::Bot::send_test_message, &bot);
  const std::jthread leading{lead_when_possible, std::ref(server), std::cref(config.bot), address};
  const auto following = service.last_known ? std::jthread{follow, std::cref(service)} : std::jthread{};
  Dispatcher dispatcher{server, options};
  spdlog::info("serving {} at {}", service::without_secrets(options.database), (*http)->address());
  ready((*http)->address(), server.is_open());
  notify_ready();
  (*http)->run(server, dispatcher);
  spdlog::info("stopped");
  return {};
}

}  // namespace deflake::server
