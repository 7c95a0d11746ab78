#include "server/housekeeper.hpp"

#include <chrono>
#include <map>
#include <string>

#include <spdlog/spdlog.h>

#include "server/rest.hpp"
#include "service/runs/retention.hpp"

namespace deflake::server {
namespace {

using Clock = std::chrono::steady_clock;

// After each step it rests as long again, so that uploads have the database most of the time.
template <class Step>
void repeat(const std::stop_token& stop, Step step) {
  for (auto began = Clock::now(); step() && rest(stop, Clock::now() - began);) began = Clock::now();
}

void keep_house(const std::stop_token& stop, const service::Service& service) {
  std::map<std::string, service::Retention> projects;
  for (Clock::duration pause{}; rest(stop, pause);) {
    try {
      for (const auto& name : service::project_names(service))
        repeat(stop,
               [&retention = projects.try_emplace(name, service, name).first->second] { return retention.step(); });
      repeat(stop, [&] { return service::tidy_database(service); });
      pause = std::chrono::milliseconds{1000 + 10 * projects.size()};
    } catch (const std::exception& error) {
      spdlog::error("retention has to wait: {}", error.what());
      pause = std::chrono::seconds{30};
    }
  }
}

}  // namespace

Housekeeper::Housekeeper(const service::Service& service) : thread_{keep_house, std::cref(service)} {}

}  // namespace deflake::server
