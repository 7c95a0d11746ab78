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

TEST_CASE("no slip in a network lets in more than was meant") {
  for (const auto* mistake : {"10.0.0.0/4294967296", "10.0.0.0/-1", "::/129", "fe80::1%1"})
    CHECK_FALSE(Networks::parse(mistake));
  CHECK(Networks::parse("0.0.0.0/0")->contains("203.0.113.7"));
  CHECK_FALSE(Networks::parse("0.0.0.0/0")->contains("2001:db8::1"));
  CHECK(Networks::parse("10.1.2.3/8")->contains("10.9.9.9"));
}

}  // namespace

}  // namespace deflake::server
