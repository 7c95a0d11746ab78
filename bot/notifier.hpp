#pragma once

#include <memory>

#include "bot/config.hpp"
#include "bot/worker.hpp"

namespace deflake::bot {

// The channel to one webhook or Slack address. `destination` and `http` must outlive it.
std::unique_ptr<Worker> make_notifier(Workplace place, const Destination& destination, Http& http);

}  // namespace deflake::bot
