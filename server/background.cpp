#include "server/background.hpp"

#include <spdlog/spdlog.h>

#include "bot/bot.hpp"
#include "service/projects/deleting.hpp"
#include "service/runs/retention.hpp"
#include "util/sleep.hpp"

namespace deflake::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds beat{250};
constexpr std::chrono::seconds handover{1};  // For the last leader to notice, and to drop what it was doing.
constexpr std::chrono::minutes time_between_rereads{5};

// After each step it rests as long again, so that uploads have the database most of the time.
template <class Step>
void repeat_gently(const std::stop_token& stop, Step step) {
  for (auto began = Clock::now(); step() && sleep_for(stop, Clock::now() - began);) began = Clock::now();
}

void run_retention(const std::stop_token& stop, const service::Service& service) {
  std::map<std::string, service::Retention> projects;
  for (Clock::duration pause{}; sleep_for(stop, pause);) {
    try {
      for (const auto& name : service::project_names(service))
        repeat_gently(stop, [&retention = projects.try_emplace(name, service, name).first->second] {
          return retention.step(wall_clock());
        });
      repeat_gently(stop, [&] { return service::purge_deleted_projects(service); });
      repeat_gently(stop, [&] { return service::tidy_database(service); });
      pause = std::chrono::milliseconds{1000 + 10 * projects.size()};
    } catch (const std::exception& error) {
      spdlog::error("retention has to wait: {}", error.what());
      pause = std::chrono::seconds{30};
    }
  }
}

}  // namespace

void lead_when_possible(const std::stop_token& stop, api::ServerState& server, const bot::Config& config,
                        const std::string& address) {
  auto& engine = server.service.database.engine();
  const auto lease = engine.make_lease();
  for (Clock::duration pause{}; sleep_for(stop, pause); pause = handover) {
    if (!lease->hold() || (engine.is_shared() && !(sleep_for(stop, handover) && lease->hold()))) continue;
    try {
      // First, so that the bot need not wait for it to stop.
      const std::jthread retention{run_retention, std::cref(server.service)};
      bot::Bot bot{server.service, config, address};
      bot.start();
      server.metrics.leader = 1;
      if (engine.is_shared()) spdlog::info("this server now runs the background jobs");
      while (sleep_for(stop, beat) && lease->hold()) {
      }
    } catch (const std::exception& error) {
      spdlog::error("the background jobs have to wait: {}", error.what());
    }
    if (server.metrics.leader.exchange(0) == 1 && !stop.stop_requested())
      spdlog::warn("this server no longer runs the background jobs");
  }
}

void follow(const std::stop_token& stop, const service::Service& service) {
  bool unreachable = false;
  for (auto reread = Clock::now(); sleep_for(stop, 2 * beat);) {
    try {
      const bool afresh = Clock::now() - reread > time_between_rereads;
      service::remember_everything(service, afresh);
      if (afresh) reread = Clock::now();
      if (std::exchange(unreachable, false)) spdlog::info("the database is back");
    } catch (const std::exception& error) {
      if (!std::exchange(unreachable, true)) spdlog::error("the database is unreachable: {}", error.what());
    }
  }
}

}  // namespace deflake::server
