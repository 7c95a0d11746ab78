#include "util/time.hpp"

#include <string>
#include <string_view>

#include "tests/support/catch.hpp"

namespace deflake {
namespace {

using namespace std::chrono_literals;

std::string reread(std::string_view text) {
  const auto time = parse_time(text);
  return time ? format_time(*time) : "refused";
}

TEST_CASE("the usual spellings of a time mean the same instant") {
  for (const auto* text :
       {"2025-03-04T15:06:07Z", "2025-03-04t15:06:07z", "2025-03-04 15:06:07", "2025-03-04T17:06:07+02:00",
        "2025-03-04T17:06:07 02:00", "2025-03-04T09:36:07-0530", "2025-03-04 16:06:07 +0100", "2025/3/4 3:06:07 PM",
        "2025-03-04 15:06:07 UTC", "20250304T150607Z", "Tue, 04 Mar 2025 15:06:07 GMT", "March 4, 2025 15:06:07",
        "Tue Mar  4 15:06:07 UTC 2025", "1741100767", "1741100767000", " 2025-03-04T15:06:07.000000Z\n"}) {
    CAPTURE(text);
    CHECK(reread(text) == "2025-03-04T15:06:07Z");
  }
  CHECK(reread("2025-03-04") == "2025-03-04T00:00:00Z");
  CHECK(reread("2025-03-04T15:06:07,25Z") == "2025-03-04T15:06:07.250Z");
}

TEST_CASE("an impossible or ambiguous time is refused") {
  for (const auto* text : {"", "soon", "01/02/2025", "2025-02-30", "2025-03-04T25:00:00Z", "2025-03-04 10:00 EST", "42",
                           "1e300", "nan", "0001-01-01T00:00:00Z", "2025-03-04T10:00:00+25:00"}) {
    CAPTURE(text);
    CHECK(reread(text) == "refused");
  }
}

TEST_CASE("a span is rounded up, so that all it covers is within it") {
  CHECK(describe_span(0s) == "minute");
  CHECK(describe_span(61s) == "2 minutes");
  CHECK(describe_span(1h) == "hour");
  CHECK(describe_span(2h + 1min) == "3 hours");
  CHECK(describe_span(49h) == "3 days");
}

}  // namespace
}  // namespace deflake
