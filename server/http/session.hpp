#pragma once

#include "server/http/dispatcher.hpp"
#include "server/http/transport.hpp"

namespace deflake::server {

// One client's connection.
struct Session {
  virtual ~Session() = default;
  // Closes an idle connection now, and a busy one after its answer. A body still on its way gets a few seconds.
  virtual void stop() = 0;
  // Since when it has waited for a request; the end of time if it has one.
  virtual std::chrono::steady_clock::time_point idle_since() const = 0;
};

using Sessions = std::set<Session*>;

// What the sessions of one server share.
struct SessionContext {
  const Options& options;
  api::ServerState& server;
  Dispatcher& dispatcher;
  Sessions& served;
  Sessions& surplus;  // Those past the limit of connections, which get a 503.
};

// The session is among one of the context's sets for as long as it lives.
void start_session(std::unique_ptr<Transport> transport, const SessionContext& context, bool is_surplus);

std::string origin_of(std::string_view scheme, const boost::asio::ip::tcp::endpoint& endpoint);

}  // namespace deflake::server
