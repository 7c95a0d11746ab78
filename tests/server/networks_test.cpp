#include "server/networks.hpp"

#include "tests/support/catch.hpp"

namespace deflake::server {
namespace {

TEST_CASE("a network holds the addresses that share its prefix") {
  const auto networks = Networks::parse("10.1.0.0/17, 127.0.0.1, fd00::/8").value();
  for (const auto* inside : {"10.1.127.255", "127.0.0.1", "::ffff:127.0.0.1", "fd12::1"})
    CHECK(networks.contains(inside));
  for (const auto* outside : {"10.1.128.0", "127.0.0.2", "::1", "fe00::", ""}) CHECK_FALSE(networks.contains(outside));
  for (const auto* mistake : {"proxy", "10.0.0.0/33", "10.0.0.0/", "10.0.0"}) CHECK_FALSE(Networks::parse(mistake));
}

}  // namespace

}  // namespace deflake::server
