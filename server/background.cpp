#include "server/background.hpp"

#include <chrono>

#include <spdlog/spdlog.h>

#include "bot/bot.hpp"
#include "server/housekeeper.hpp"
#include "server/rest.hpp"
#include "service/quarantine/last_known.hpp"

namespace deflake::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds beat{250};
constexpr std::chrono::seconds handover{1};  // For the last leader to notice, and to drop what it was doing.
constexpr std::chrono::minutes time_between_rereads{5};

void lead_when_possible(const std::stop_token& stop, api::Site& site, const bot::Config& config,
                        const std::string& address) {
  auto& engine = site.service.database.engine();
  const auto lease = engine.make_lease();
  for (Clock::duration pause{}; rest(stop, pause); pause = handover) {
    if (!lease->hold() || (engine.is_shared() && !(rest(stop, handover) && lease->hold()))) continue;
    try {
      const Housekeeper housekeeper{site.service};  // First, so that the bot need not wait for it to stop.
      bot::Bot bot{site.service, config, address};
      bot.start();
      site.metrics.leader = 1;
      if (engine.is_shared()) spdlog::info("this server now runs the background jobs");
      while (rest(stop, beat) && lease->hold()) {
      }
    } catch (const std::exception& error) {
      spdlog::error("the background jobs have to wait: {}", error.what());
    }
    if (site.metrics.leader.exchange(0) == 1 && !stop.stop_requested())
      spdlog::warn("this server no longer runs the background jobs");
  }
}

void follow(const std::stop_token& stop, const service::Service& service) {
  bool away = false;
  for (auto reread = Clock::now(); rest(stop, 2 * beat);) {
    try {
      const bool afresh = Clock::now() - reread > time_between_rereads;
      service::remember_everything(service, afresh);
      if (afresh) reread = Clock::now();
      if (std::exchange(away, false)) spdlog::info("the database is back");
    } catch (const std::exception& error) {
      if (!std::exchange(away, true)) spdlog::error("the database is away: {}", error.what());
    }
  }
}

}  // namespace

Background::Background(api::Site& site, const bot::Config& config, const std::string& address)
    : leading_{lead_when_possible, std::ref(site), std::cref(config), address} {
  if (site.service.last_known) following_ = std::jthread{follow, std::cref(site.service)};
}

}  // namespace deflake::server
