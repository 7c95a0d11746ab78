#pragma once

#include <thread>

#include "api/server_state.hpp"
#include "bot/config.hpp"

namespace deflake::server {

// What a server does besides answering. Each is a thread's work, until it is told to stop.

// While this server is the one that leads, runs the bot and retention. `address` is how people reach the server.
void lead_when_possible(const std::stop_token& stop, api::ServerState& server, const bot::Config& config,
                        const std::string& address);

// On a shared database, keeps the last known lists up to date.
void follow(const std::stop_token& stop, const service::Service& service);

}  // namespace deflake::server
