#include "server/networks.hpp"

#include <algorithm>

#include <arpa/inet.h>

#include "util/text.hpp"

namespace deflake::server {
namespace {

using Address = std::array<unsigned char, 16>;

std::optional<Address> parse_address(std::string_view text) {
  const auto spelled = (contains(text, ":") ? "" : "::ffff:") + std::string{text};
  Address address{};
  return inet_pton(AF_INET6, spelled.c_str(), address.data()) == 1 ? std::optional{address} : std::nullopt;
}

}  // namespace

std::optional<Networks> Networks::parse(std::string_view list) {
  Networks parsed;
  for (const auto item : split(list, ",")) {
    const auto slash = item.find('/');
    const auto address = parse_address(item.substr(0, slash));
    const std::int64_t width = deflake::contains(item, ":") ? 128 : 32;
    const auto bits = slash == item.npos ? width : parse_integer(item.substr(slash + 1)).value_or(-1);
    if (!address || bits < 0 || bits > width) return std::nullopt;
    parsed.networks_.push_back({*address, 128 - width + bits});
  }
  return parsed;
}

bool Networks::contains(const std::string& address) const {
  const auto bytes = parse_address(address);
  return bytes && std::ranges::any_of(networks_, [&](const Network& network) {
           for (std::int64_t bit = 0; bit < network.bits; ++bit) {
             if (((network.address[bit / 8] ^ (*bytes)[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
           }
           return true;
         });
}

}  // namespace deflake::server
