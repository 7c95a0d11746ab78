#include "server/http_server.hpp"

#include <csignal>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include "model/text.hpp"
#include "server/session.hpp"

namespace deflake::server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

Result<tcp::endpoint> parse_listen(const std::string& listen) {
  const auto colon = listen.rfind(':');
  auto host = colon == listen.npos ? "" : listen.substr(0, colon);
  const auto port = parse_integer(listen.substr(colon + 1)).value_or(-1);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  error_code error;
  const auto address = asio::ip::make_address(host.empty() || host == "localhost" ? "127.0.0.1" : host, error);
  if (error || port < 0 || port > UINT16_MAX) {
    return fail(Errc::malformed, "--listen must be an address and a port such as 127.0.0.1:8080, not {}",
                quote(listen));
  }
  if (!address.is_loopback()) {
    return fail(Errc::invalid,
                "--listen {} would let anyone on the network disable tests, as the server asks for no credentials. "
                "Listen on 127.0.0.1, behind a proxy or tunnel that does",
                listen);
  }
  return tcp::endpoint{address, static_cast<std::uint16_t>(port)};
}

}  // namespace

struct HttpServer::State {
  explicit State(const Options& options) : timeout{options.client_timeout} {}

  std::chrono::seconds timeout;
  Sessions sessions;  // Before the context, whose handlers own the sessions.
  asio::io_context context{1};
  asio::signal_set signals{context, SIGTERM, SIGINT};
  tcp::acceptor acceptor{context};
  asio::steady_timer pause{context};
};

HttpServer::HttpServer(const Options& options) : state_{std::make_unique<State>(options)} {}

HttpServer::~HttpServer() = default;

Result<std::unique_ptr<HttpServer>> HttpServer::listen(const Options& options) {
  const auto endpoint = parse_listen(options.listen);
  if (!endpoint) return fail(endpoint.error());
  std::unique_ptr<HttpServer> server{new HttpServer{options}};
  try {
    server->state_->acceptor = tcp::acceptor{server->state_->context, *endpoint};
  } catch (const boost::system::system_error& error) {
    return fail(Errc::conflict, "cannot listen on {}: {}. Choose another port with --listen", options.listen,
                error.code().message());
  }
  return server;
}

std::string HttpServer::address() const { return origin_of(state_->acceptor.local_endpoint()); }

void HttpServer::accept(Dispatcher& dispatcher) {
  state_->acceptor.async_accept([this, &dispatcher](const error_code& error, tcp::socket socket) {
    if (!state_->acceptor.is_open()) return;
    if (!error) {
      start_session(std::move(socket), state_->timeout, dispatcher, state_->sessions);
      return accept(dispatcher);
    }
    // Most likely no descriptor is free, and trying again at once would spin.
    spdlog::warn("cannot accept a connection: {}", error.message());
    state_->pause.expires_after(std::chrono::milliseconds{100});
    state_->pause.async_wait([this, &dispatcher](const error_code& /*cancelled*/) { accept(dispatcher); });
  });
}

void HttpServer::stop() {
  spdlog::info("stopping");
  state_->acceptor.close();
  for (auto* session : state_->sessions) session->stop();
}

void HttpServer::run(Dispatcher& dispatcher) {
  state_->signals.async_wait([this](const error_code& /*error*/, int /*signal*/) { stop(); });
  accept(dispatcher);
  for (;;) {
    try {
      state_->context.run();
      return;
    } catch (const std::exception& error) {
      spdlog::error("a connection was dropped: {}", error.what());
    }
  }
}

}  // namespace deflake::server
