#pragma once

#include "bot/config.hpp"
#include "bot/sender.hpp"
#include "bot/worker.hpp"

namespace deflake::bot {

// The channel to one webhook or Slack address. `destination` and `sender` must outlive it.
std::unique_ptr<Worker> make_notifier(const ProjectContext& project, const Destination& destination, Sender& sender);

}  // namespace deflake::bot
