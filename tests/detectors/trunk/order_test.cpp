#include "detectors/trunk/order.hpp"

#include "tests/support/catch.hpp"

namespace deflake::detectors::order_test {

const TimePoint noon = parse_time("2025-06-01T12:00:00Z").value();

TEST_CASE("a run's time is never later than its arrival, and a clock that is far ahead is named") {
  Run past{.time = noon - std::chrono::days{30}, .received = noon};
  CHECK_FALSE(rein_in_time(past));
  CHECK(past.time == noon - std::chrono::days{30});
  Run skewed{.time = noon + std::chrono::seconds{20}, .received = noon};
  CHECK_FALSE(rein_in_time(skewed));
  CHECK(skewed.time == noon);
  Run ahead{.time = noon + std::chrono::hours{23}, .received = noon};
  CHECK(rein_in_time(ahead));
  CHECK(ahead.time == noon);
}

TEST_CASE("a commit follows its parents, whatever its clock says") {
  const auto late = noon.time_since_epoch().count();
  const Run slow_clock{.time = noon - std::chrono::days{400}, .received = noon};
  CHECK(place_of_new_commit(slow_clock, std::vector{late}, late) > late);
  CHECK(place_of_new_commit(slow_clock, std::vector<std::int64_t>{0, late}, late) > late + 1);
  CHECK(place_of_new_commit(slow_clock, {}, late) < late);
  CHECK(place_of_parent(0, 100) == 99);
  CHECK(place_of_parent(500, 100) == 99);
  CHECK(place_of_parent(7, 100) == 7);
}

}  // namespace deflake::detectors::order_test
