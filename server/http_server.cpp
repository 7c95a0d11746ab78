#include "server/http_server.hpp"

#include <csignal>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include "server/session.hpp"
#include "util/text.hpp"

namespace deflake::server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds long_idle{5};
constexpr std::size_t most_turned_away = 256;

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
  return tcp::endpoint{address, static_cast<std::uint16_t>(port)};
}

}  // namespace

struct HttpServer::State {
  explicit State(const Options& given) : options{given} {}

  const Options& options;
  TransportMaker make_transport;
  Sessions served;  // Before the context, whose handlers own the sessions.
  Sessions turned_away;
  std::optional<Hall> hall;
  asio::io_context context{1};
  asio::signal_set signals{context, SIGTERM, SIGINT, SIGHUP};
  tcp::acceptor acceptor{context};
  asio::steady_timer pause{context};
};

HttpServer::HttpServer(const Options& options) : state_{std::make_unique<State>(options)} {}

HttpServer::~HttpServer() = default;

Result<std::unique_ptr<HttpServer>> HttpServer::listen(const Options& options) {
  const auto endpoint = parse_listen(options.listen);
  if (!endpoint) return fail(endpoint.error());
  std::unique_ptr<HttpServer> server{new HttpServer{options}};
  auto maker = transport_maker(options.tls_cert, options.tls_key);
  if (!maker) return fail(maker.error());
  server->state_->make_transport = std::move(*maker);
  try {
    server->state_->acceptor = tcp::acceptor{server->state_->context, *endpoint};
  } catch (const boost::system::system_error& error) {
    return fail(Errc::conflict, "cannot listen on {}: {}. Choose another port with --listen", options.listen,
                error.code().message());
  }
  return server;
}

std::string HttpServer::address() const {
  return origin_of(state_->options.tls_cert.empty() ? "http" : "https", state_->acceptor.local_endpoint());
}

bool HttpServer::is_loopback() const { return state_->acceptor.local_endpoint().address().is_loopback(); }

// At the limit, a connection that has long said nothing gives way.
bool HttpServer::make_room() {
  const auto& served = state_->served;
  if (std::ssize(served) < state_->options.connections) return true;
  auto* const idlest =
      *std::ranges::min_element(served, {}, [](const Session* session) { return session->idle_since(); });
  if (idlest->idle_since() > std::chrono::steady_clock::now() - long_idle) return false;
  idlest->stop();
  return true;
}

void HttpServer::pause_accepting() {
  state_->pause.expires_after(std::chrono::milliseconds{100});
  state_->pause.async_wait([this](const error_code& /*cancelled*/) { accept(); });
}

void HttpServer::accept() {
  if (!state_->acceptor.is_open()) return;
  if (state_->turned_away.size() >= most_turned_away) return pause_accepting();
  state_->acceptor.async_accept([this](const error_code& error, tcp::socket socket) {
    if (!state_->acceptor.is_open()) return;
    if (error) {
      // Most likely no descriptor is free, and trying again at once would spin.
      spdlog::warn("cannot accept a connection: {}", error.message());
      return pause_accepting();
    }
    accept();
    start_session(state_->make_transport(std::move(socket)), *state_->hall, !make_room());
  });
}

void HttpServer::stop() {
  spdlog::info("stopping");
  state_->acceptor.close();
  for (auto* session : state_->served) session->stop();
  for (auto* session : state_->turned_away) session->stop();
}

void HttpServer::await_signal() {
  state_->signals.async_wait([this](const error_code& /*error*/, int signal) {
    if (signal != SIGHUP) return stop();
    if (auto maker = transport_maker(state_->options.tls_cert, state_->options.tls_key)) {
      state_->make_transport = std::move(*maker);
      if (!state_->options.tls_cert.empty()) spdlog::info("read the certificate again");
    } else {
      spdlog::error("the certificate stays as it was: {}", maker.error().detail);
    }
    await_signal();
  });
}

void HttpServer::run(api::Site& site, Dispatcher& dispatcher) {
  state_->hall.emplace(Hall{state_->options, site, dispatcher, state_->served, state_->turned_away});
  await_signal();
  accept();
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
