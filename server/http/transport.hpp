#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string_view>

#include <boost/asio/ip/tcp.hpp>

#include "util/error.hpp"

namespace deflake::server {

// A connection's bytes, through TLS or not. The callback of an operation must keep the transport alive.
class Transport {
 public:
  using Done = std::function<void(const boost::system::error_code&, std::size_t)>;
  using Buffers = std::array<boost::asio::const_buffer, 2>;

  explicit Transport(boost::asio::ip::tcp::socket accepted) : socket{std::move(accepted)} {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual std::string_view scheme() const { return "http"; }
  virtual void start(const Done& done) { done({}, 0); }
  virtual void read_some(boost::asio::mutable_buffer buffer, Done done);
  virtual void write(const Buffers& buffers, Done done);

  boost::asio::ip::tcp::socket socket;
};

using TransportMaker = std::function<std::unique_ptr<Transport>(boost::asio::ip::tcp::socket)>;

// Reads the PEM files now. Without them, connections are plain.
Result<TransportMaker> transport_maker(const std::string& certificate_file, const std::string& key_file);

}  // namespace deflake::server
