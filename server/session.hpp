#pragma once

#include <chrono>
#include <set>
#include <string>

#include <boost/asio/ip/tcp.hpp>

#include "server/dispatcher.hpp"

namespace deflake::server {

// One client's connection.
struct Session {
  virtual ~Session() = default;

  // Closes an idle connection now, and a busy one after its answer. A body still on its way gets a few seconds.
  virtual void stop() = 0;
};

using Sessions = std::set<Session*>;

// The session is among `sessions` for as long as it lives.
void start_session(boost::asio::ip::tcp::socket socket, std::chrono::seconds timeout, Dispatcher& dispatcher,
                   Sessions& sessions);

std::string origin_of(const boost::asio::ip::tcp::endpoint& endpoint);

}  // namespace deflake::server
