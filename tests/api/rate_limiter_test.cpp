#include "api/rate_limiter.hpp"

#include "tests/support/catch.hpp"

namespace deflake::api {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a key gets a minute's worth at once, and then its rate") {
  RateLimiter limiter{3};
  const TimePoint start{1000h};
  for (int request = 0; request < 3; ++request) CHECK_FALSE(limiter.admit(1, start));
  CHECK(limiter.admit(1, start) == 20s);
  CHECK(limiter.admit(1, start + 19500ms) == 1s);
  CHECK_FALSE(limiter.admit(2, start));
  CHECK_FALSE(limiter.admit(1, start + 20s));
  CHECK(limiter.admit(1, start + 20s) == 20s);
}

}  // namespace

}  // namespace deflake::api
