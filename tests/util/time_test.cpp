#include "util/time.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

TEST_CASE("each part of a time is read up to its limit, and no further") {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"1970.1.1", "1970-01-01T00:00:00Z"},
      {"1969-12-31", "refused"},
      {"9999-12-31 23:59:59.9999", "9999-12-31T23:59:59.999Z"},
      {"2024-02-29", "2024-02-29T00:00:00Z"},
      {"2025-02-29", "refused"},
      {"2025-13-01", "refused"},
      {"2025-01-00", "refused"},
      {"20250304", "2025-03-04T00:00:00Z"},
      {"20250304150607,5 +01", "2025-03-04T14:06:07.500Z"},
      {"2025-03-04, 0:00", "2025-03-04T00:00:00Z"},
      {"2025-03-04 24:00", "refused"},
      {"2025-03-04 10:60", "refused"},
      {"2025-03-04 10:5", "refused"},
      {"2025-03-04T10", "refused"},
      {"2016-12-31T23:59:60Z", "2017-01-01T00:00:00Z"},
      {"2016-12-31T23:59:61Z", "refused"},
      {"2025-03-04 12:30am", "2025-03-04T00:30:00Z"},
      {"2025-03-04 12:30 PM", "2025-03-04T12:30:00Z"},
      {"2025-03-04 0:30 pm", "2025-03-04T12:30:00Z"},
      {"2025-03-04 13:30 pm", "refused"},
      {"2025-03-04 10:00 GMT-23:59", "2025-03-05T09:59:00Z"},
      {"2025-03-04 10:00+24", "refused"},
      {"2025-03-04 10:00+0160", "refused"},
      {"2025-03-04 10:00:00 +0000 UTC", "2025-03-04T10:00:00Z"},
      {"2025-03-04Z", "refused"},
      {"Thursday, 4-SEPT-2025 10:00", "2025-09-04T10:00:00Z"},
      {"4 Mai 2025", "refused"},
      {"Dec 4 2025", "2025-12-04T00:00:00Z"},
      {"Dec 4 25", "refused"},
      {"Tue Mar 4 15:06:07 2025", "2025-03-04T15:06:07Z"},
      {"100000000", "1973-03-03T09:46:40Z"},
      {"99999999", "refused"},
      {"1741100767.25", "2025-03-04T15:06:07.250Z"},
      {"10000000000000", "refused"},
      {"infinite-future", "refused"},
  };
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    CHECK(reread(text) == expected);
  }
}

TEST_CASE("a span is rounded up, so that all it covers is within it") {
  CHECK(describe_span(0s) == "a minute");
  CHECK(describe_span(61s) == "2 minutes");
  CHECK(describe_span(1h) == "an hour");
  CHECK(describe_span(2h + 1min) == "3 hours");
  CHECK(describe_span(49h) == "3 days");
}

}  // namespace
}  // namespace deflake
