#include "server/http/listener.hpp"

#include <spdlog/spdlog.h>

namespace deflake::server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::seconds long_idle{5};
constexpr std::size_t most_surplus = 256;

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

Result<std::unique_ptr<Listener>> Listener::listen(const Options& options) {
  const auto endpoint = parse_listen(options.listen);
  if (!endpoint) return fail(endpoint.error());
  std::unique_ptr<Listener> listener{new Listener{options}};
  auto maker = transport_maker(options.tls_cert, options.tls_key);
  if (!maker) return fail(maker.error());
  listener->make_transport_ = std::move(*maker);
  try {
    listener->acceptor_ = tcp::acceptor{listener->io_, *endpoint};
  } catch (const boost::system::system_error& error) {
    return fail(Errc::conflict, "cannot listen on {}: {}. Choose another port with --listen", options.listen,
                error.code().message());
  }
  return listener;
}

std::string Listener::address() const {
  return origin_of(options_.tls_cert.empty() ? "http" : "https", acceptor_.local_endpoint());
}

bool Listener::is_loopback() const { return acceptor_.local_endpoint().address().is_loopback(); }

// At the limit, a connection that has long said nothing gives way.
bool Listener::make_room() {
  if (std::ssize(served_) < options_.connections) return true;
  auto* const idlest =
      *std::ranges::min_element(served_, {}, [](const Session* session) { return session->idle_since(); });
  if (idlest->idle_since() > std::chrono::steady_clock::now() - long_idle) return false;
  idlest->stop();
  return true;
}

void Listener::pause_accepting() {
  pause_.expires_after(std::chrono::milliseconds{100});
  pause_.async_wait([this](const error_code& /*cancelled*/) { accept(); });
}

void Listener::accept() {
  if (!acceptor_.is_open()) return;
  if (surplus_.size() >= most_surplus) return pause_accepting();
  acceptor_.async_accept([this](const error_code& error, tcp::socket socket) {
    if (!acceptor_.is_open()) return;
    if (error) {
      // Most likely no descriptor is free, and trying again at once would spin.
      spdlog::warn("cannot accept a connection: {}", error.message());
      return pause_accepting();
    }
    accept();
    start_session(make_transport_(std::move(socket)), *for_sessions_, !make_room());
  });
}

void Listener::stop() {
  spdlog::info("stopping");
  acceptor_.close();
  for (auto* session : served_) session->stop();
  for (auto* session : surplus_) session->stop();
}

void Listener::await_signal() {
  signals_.async_wait([this](const error_code& /*error*/, int signal) {
    if (signal != SIGHUP) return stop();
    if (auto maker = transport_maker(options_.tls_cert, options_.tls_key)) {
      make_transport_ = std::move(*maker);
      if (!options_.tls_cert.empty()) spdlog::info("read the certificate again");
    } else {
      spdlog::error("the certificate stays as it was: {}", maker.error().detail);
    }
    await_signal();
  });
}

void Listener::run(api::ServerState& server, Dispatcher& dispatcher) {
  for_sessions_.emplace(SessionContext{options_, server, dispatcher, served_, surplus_});
  await_signal();
  accept();
  for (;;) {
    try {
      io_.run();
      return;
    } catch (const std::exception& error) {
      spdlog::error("a connection was dropped: {}", error.what());
    }
  }
}

}  // namespace deflake::server
