#include "server/http/transport.hpp"

#include <fstream>

#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>

namespace deflake::server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

class TlsTransport final : public Transport {
 public:
  TlsTransport(tcp::socket accepted, std::shared_ptr<asio::ssl::context> context)
      : Transport{std::move(accepted)}, context_{std::move(context)}, stream_{socket, *context_} {}

  std::string_view scheme() const override { return "https"; }

  void start(const Done& done) override {
    stream_.async_handshake(asio::ssl::stream_base::server,
                            [done](const boost::system::error_code& error) { done(error, 0); });
  }

  void read_some(asio::mutable_buffer buffer, Done done) override { stream_.async_read_some(buffer, std::move(done)); }
  void write(const Buffers& buffers, Done done) override { asio::async_write(stream_, buffers, std::move(done)); }

 private:
  std::shared_ptr<asio::ssl::context> context_;
  asio::ssl::stream<tcp::socket&> stream_;
};

}  // namespace

void Transport::read_some(asio::mutable_buffer buffer, Done done) { socket.async_read_some(buffer, std::move(done)); }
void Transport::write(const Buffers& buffers, Done done) { asio::async_write(socket, buffers, std::move(done)); }

Result<TransportMaker> transport_maker(const std::string& certificate_file, const std::string& key_file) {
  if (certificate_file.empty())
    return [](tcp::socket socket) { return std::make_unique<Transport>(std::move(socket)); };
  for (const auto& file : {certificate_file, key_file}) {
    if (!std::ifstream{file}) return fail(Errc::not_found, "cannot read {}", file);
  }
  const auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  // OpenSSL would ask on the terminal.
  context->set_password_callback(
      [](std::size_t /*size*/, asio::ssl::context::password_purpose /*purpose*/) { return std::string{}; });
  boost::system::error_code error;
  if (context->use_certificate_chain_file(certificate_file, error)) {
    return fail(Errc::invalid, "--tls-cert {} is no PEM certificate: {}", certificate_file, error.message());
  }
  if (context->use_private_key_file(key_file, asio::ssl::context::pem, error) ||
      SSL_CTX_check_private_key(context->native_handle()) != 1) {
    return fail(Errc::invalid, "--tls-key {} is not that certificate's key, in PEM and without a password", key_file);
  }
  return [context](tcp::socket socket) { return std::make_unique<TlsTransport>(std::move(socket), context); };
}

}  // namespace deflake::server
