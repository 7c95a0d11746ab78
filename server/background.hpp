#pragma once

#include <thread>

#include "api/server_state.hpp"
#include "bot/config.hpp"

namespace deflake::server {

// What a server does besides answering, for as long as this lives. While it is the one that leads, it runs the bot and
// retention. On a shared database it also keeps its last known lists up to date.
class Background {
 public:
  // `address` is how people reach the server. The other two must outlive it.
  Background(api::ServerState& server, const bot::Config& config, const std::string& address);

 private:
  std::jthread leading_;
  std::jthread following_;
};

}  // namespace deflake::server
