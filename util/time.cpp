#include "util/time.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "util/text.hpp"

namespace deflake {
namespace {

using namespace std::chrono;

struct Fields {
  std::string year, month, day, hour, minute, second, fraction, half, zone;
};

int number(std::string_view digits) { return static_cast<int>(parse_integer(digits).value_or(0)); }

unsigned month_number(const std::string& month) {
  if (is_digit(month[0])) return number(month);
  const auto at = std::string_view{"janfebmaraprmayjunjulaugsepoctnovdec"}.find(to_lower(month.substr(0, 3)));
  return at == std::string_view::npos || at % 3 != 0 ? 0 : static_cast<unsigned>(at / 3 + 1);
}

// An offset without a sign is east of UTC: an unescaped "+" in a query arrives as a space.
std::optional<minutes> zone_offset(std::string zone) {
  const bool west = contains(zone, "-");
  std::erase_if(zone, [](char c) { return !is_digit(c); });
  const int whole_hours = number(zone.substr(0, 2));
  const int rest = zone.size() > 2 ? number(zone.substr(2)) : 0;
  if (whole_hours > 23 || rest > 59) return std::nullopt;
  return (west ? -1 : 1) * (hours{whole_hours} + minutes{rest});
}

std::optional<TimePoint> assemble(const Fields& fields) {
  const year_month_day date{year{number(fields.year)}, month{month_number(fields.month)},
                            day{static_cast<unsigned>(number(fields.day))}};
  int hour = number(fields.hour);
  if (!fields.half.empty()) {
    if (hour > 12) return std::nullopt;
    hour = hour % 12 + (equals_ignoring_case(fields.half, "pm") ? 12 : 0);
  }
  const auto offset = zone_offset(fields.zone);
  if (!date.ok() || date.year() < year{1970} || !offset) return std::nullopt;
  if (hour > 23 || number(fields.minute) > 59 || number(fields.second) > 60) return std::nullopt;
  return sys_days{date} + hours{hour} + minutes{number(fields.minute)} + seconds{number(fields.second)} +
         milliseconds{number((fields.fraction + "000").substr(0, 3))} - *offset;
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
  static const std::string zone = R"(( *(?:z|utc|gmt)?(?: ?[-+ ]\d\d(?::?\d\d)?(?: utc)?)?))";
  static const RE2 numeric{R"((?i)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:t|,? +))" + clock + zone + ")?"};
  static const RE2 basic{R"((?i)(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)(?:[.,](\d+))?())" + zone + ")?"};
  static const RE2 day_first{R"((?i)(?:[a-z]+,? )?(\d\d?)[ -]([a-z]{3,9})[ -](\d{4})(?:,? )" + clock + zone + ")?"};
  static const RE2 month_first{R"((?i)(?:[a-z]+,? )?([a-z]{3,9}) (\d\d?),? (\d{4})(?:,? )" + clock + zone + ")?"};
  static const RE2 year_last{R"((?i)[a-z]{3} ([a-z]{3}) +(\d\d?) )" + clock + zone + R"( (\d{4}))"};

  const std::string input{trim(text)};
  Fields f;
  const auto read = [&](const RE2& form, std::string* first, std::string* second, std::string* third) {
    return RE2::FullMatch(input, form, first, second, third, &f.hour, &f.minute, &f.second, &f.fraction, &f.half,
                          &f.zone);
  };
  if (read(numeric, &f.year, &f.month, &f.day) || read(basic, &f.year, &f.month, &f.day) ||
      read(day_first, &f.day, &f.month, &f.year) || read(month_first, &f.month, &f.day, &f.year) ||
      RE2::FullMatch(input, year_last, &f.month, &f.day, &f.hour, &f.minute, &f.second, &f.fraction, &f.half, &f.zone,
                     &f.year)) {
    return assemble(f);
  }
  const auto value = parse_number(input);
  return value ? from_epoch(*value) : std::nullopt;
}

std::string format_time(TimePoint time) {
  const auto midnight = floor<days>(time);
  const year_month_day date{midnight};
  const hh_mm_ss clock{time - midnight};
  const auto fraction = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(),
                     fraction == 0 ? "" : fmt::format(".{:03}", fraction));
}

std::string describe_span(Duration span) {
  if (span <= minutes{1}) return "minute";
  if (span <= minutes{59}) return count_of(ceil<minutes>(span).count(), "minute");
  if (span <= hours{1}) return "hour";
  if (span <= hours{47}) return count_of(ceil<hours>(span).count(), "hour");
  return count_of(ceil<days>(span).count(), "day");
}

}  // namespace deflake
