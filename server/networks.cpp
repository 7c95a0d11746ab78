#include "server/networks.hpp"

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v6.hpp>

#include "util/text.hpp"

namespace deflake::server {
namespace {

namespace ip = boost::asio::ip;

// A socket that listens on both families shows an IPv4 peer mapped into IPv6, so all are compared in that form.
std::optional<ip::address_v6> parse_address(std::string_view text) {
  boost::system::error_code error;
  const auto address = ip::make_address(text, error);
  if (error || contains(text, "%")) return std::nullopt;
  return address.is_v6() ? address.to_v6() : ip::make_address_v6(ip::v4_mapped, address.to_v4());
}

}  // namespace

std::optional<Networks> Networks::parse(std::string_view list) {
  Networks parsed;
  for (const auto item : split(list, ",")) {
    const auto slash = item.find('/');
    const auto address = parse_address(item.substr(0, slash));
    const std::int64_t width = deflake::contains(item, ":") ? 128 : 32;
    // Asio's make_network reads the length with atoi, by which "/4294967296" would let in everyone.
    const auto bits = slash == item.npos ? width : parse_integer(item.substr(slash + 1)).value_or(-1);
    if (!address || bits < 0 || bits > width) return std::nullopt;
    parsed.networks_.push_back({address->to_bytes(), static_cast<unsigned short>(128 - width + bits)});
  }
  return parsed;
}

bool Networks::contains(const std::string& address) const {
  const auto peer = parse_address(address);
  return peer && std::ranges::any_of(networks_, [&](const Network& network) {
           return ip::network_v6{*peer, network.bits}.canonical() ==
                  ip::network_v6{ip::address_v6{network.address}, network.bits}.canonical();
         });
}

}  // namespace deflake::server
