#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace deflake {

using Duration = std::chrono::milliseconds;
using TimePoint = std::chrono::sys_time<Duration>;

TimePoint wall_clock();

// Reads RFC 3339 and its usual looser spellings: a space for the T, slashes in a year-first date, no seconds, no
// zone (UTC), a date alone, ISO 8601's basic form, RFC 2822, the output of date(1) in UTC, and Unix seconds or
// milliseconds. A date such as 01/02/2024 is ambiguous, and so nullopt.
std::optional<TimePoint> parse_time(std::string_view text);

// RFC 3339 in UTC, with milliseconds only when there are some.
std::string format_time(TimePoint time);

// "a minute", "3 hours", "9 days", rounded up.
std::string describe_span(Duration span);

}  // namespace deflake
