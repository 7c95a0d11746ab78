#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace deflake::server {

// A set of IPv4 and IPv6 networks.
class Networks {
 public:
  // "127.0.0.1, 10.0.0.0/8, ::1".
  static std::optional<Networks> parse(std::string_view list);

  bool empty() const { return networks_.empty(); }
  bool contains(const std::string& address) const;

 private:
  struct Network {                          // Plain data, which keeps Asio out of this header.
    std::array<unsigned char, 16> address;  // IPv4 is mapped into IPv6.
    unsigned short bits;
  };

  std::vector<Network> networks_;
};

}  // namespace deflake::server
