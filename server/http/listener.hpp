#pragma once

#include <csignal>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "server/http/session.hpp"

namespace deflake::server {

// Accepts connections. One thread does all the network work, so nothing here needs a lock.
class Listener {
 public:
  // `options` must outlive it.
  static Result<std::unique_ptr<Listener>> listen(const Options& options);

  std::string address() const;
  bool is_loopback() const;

  // Returns after SIGTERM or SIGINT, once every request that had arrived whole is answered.
  void run(api::ServerState& server, Dispatcher& dispatcher);

 private:
  explicit Listener(const Options& options) : options_{options} {}
  void accept();
  void pause_accepting();
  bool make_room();
  void await_signal();
  void stop();

  const Options& options_;
  TransportMaker make_transport_;
  Sessions served_;  // Before `io_`, whose handlers own the sessions.
  Sessions surplus_;
  std::optional<SessionContext> for_sessions_;
  boost::asio::io_context io_{1};
  boost::asio::signal_set signals_{io_, SIGTERM, SIGINT, SIGHUP};
  boost::asio::ip::tcp::acceptor acceptor_{io_};
  boost::asio::steady_timer pause_{io_};
};

}  // namespace deflake::server
