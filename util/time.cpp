#include "util/time.hpp"

#include <absl/time/time.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include "util/text.hpp"

namespace deflake {
namespace {

using namespace std::chrono;

struct Fields {
  std::string year, month, day, hour, minute, second, fraction, half, offset;
};

// The library knows the calendar, the clock and zones, but takes no format with optional parts.
std::optional<TimePoint> assemble(Fields f) {
  if (!f.half.empty() && parse_integer(f.hour) == 0) f.hour = "12";
  if (f.offset.starts_with(' ')) f.offset[0] = '+';  // An unescaped "+" in a query arrives as a space.
  const auto given = [](const std::string& field) { return field.empty() ? "0" : field; };
  const auto format =
      fmt::format("%Y {} %d {} %M %E*S %Ez", is_digit(f.month[0]) ? "%m" : "%b", f.half.empty() ? "%H" : "%I %p");
  const auto text =
      fmt::format("{} {} {} {} {} {} {}.{} {}", f.year, f.month.substr(0, 3), f.day, given(f.hour), f.half,
                  given(f.minute), given(f.second), given(f.fraction), f.offset.empty() ? "Z" : f.offset);
  absl::Time time;
  if (parse_integer(f.year) < 1970 || !absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  return TimePoint{Duration{absl::ToUnixMillis(time)}};
}

// Only numbers from 1973 on: a smaller one is more likely a build number or a compact date.
std::optional<TimePoint> from_epoch(double value) {
  if (value >= 1e8 && value < 1e11) return TimePoint{round<Duration>(duration<double>{value})};
  if (value >= 1e11 && value < 1e13) return TimePoint{Duration{static_cast<std::int64_t>(value)}};
  return std::nullopt;
}

}  // namespace

TimePoint wall_clock() { return floor<Duration>(system_clock::now()); }

std::optional<TimePoint> parse_time(std::string_view text) {
  static const std::string clock = R"((\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([ap]m))?)";
  static const std::string zone = R"( *(?:z|utc|gmt)?(?: ?([-+ ]\d\d(?::?\d\d)?)(?: utc)?)?)";
  static const RE2 numeric{R"((?i)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:t|,? +))" + clock + zone + ")?"};
  static const RE2 basic{R"((?i)(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)(?:[.,](\d+))?())" + zone + ")?"};
  static const RE2 day_first{R"((?i)(?:[a-z]+,? )?(\d\d?)[ -]([a-z]{3,9})[ -](\d{4})(?:,? )" + clock + zone + ")?"};
  static const RE2 month_first{R"((?i)(?:[a-z]+,? )?([a-z]{3,9}) (\d\d?),? (\d{4})(?:,? )" + clock + zone + ")?"};
  static const RE2 year_last{R"((?i)[a-z]{3} ([a-z]{3}) +(\d\d?) )" + clock + zone + R"( (\d{4}))"};

  const std::string input{trim(text)};
  Fields f;
  const auto read = [&](const RE2& form, std::string* first, std::string* second, std::string* third) {
    return RE2::FullMatch(input, form, first, second, third, &f.hour, &f.minute, &f.second, &f.fraction, &f.half,
                          &f.offset);
  };
  if (read(numeric, &f.year, &f.month, &f.day) || read(basic, &f.year, &f.month, &f.day) ||
      read(day_first, &f.day, &f.month, &f.year) || read(month_first, &f.month, &f.day, &f.year) ||
      RE2::FullMatch(input, year_last, &f.month, &f.day, &f.hour, &f.minute, &f.second, &f.fraction, &f.half, &f.offset,
                     &f.year)) {
    return assemble(std::move(f));
  }
  const auto value = parse_number(input);
  return value ? from_epoch(*value) : std::nullopt;
}

std::string format_time(TimePoint time) {
  const auto* const format = time == floor<seconds>(time) ? "%E4Y-%m-%dT%H:%M:%SZ" : "%E4Y-%m-%dT%H:%M:%E3SZ";
  return absl::FormatTime(format, absl::FromUnixMillis(time.time_since_epoch().count()), absl::UTCTimeZone());
}

std::string describe_span(Duration span) {
  if (span <= minutes{1}) return "a minute";
  if (span <= minutes{59}) return count_of(ceil<minutes>(span).count(), "minute");
  if (span <= hours{1}) return "an hour";
  if (span <= hours{47}) return count_of(ceil<hours>(span).count(), "hour");
  return count_of(ceil<days>(span).count(), "day");
}

}  // namespace deflake
