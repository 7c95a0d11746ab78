#include "api/pages/filters.hpp"

#include <cmath>

#include "model/ids.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::api::pages {
namespace {

double number(const std::string& text) { return parse_number(text).value_or(0); }
std::string truth(bool holds) { return holds ? "true" : ""; }
std::string rounded(double value) {
  return value >= 10 ? with_commas(std::llround(value)) : fmt::format("{:.2g}", value);
}

// "250 ms", "1.5 s", "12 min", "3.2 h".
std::string describe_seconds(double seconds) {
  if (seconds <= 0) return "0 s";
  if (seconds < 1) return rounded(seconds * 1000) + " ms";
  if (seconds < 120) return rounded(seconds) + " s";
  return seconds < 7200 ? rounded(seconds / 60) + " min" : rounded(seconds / 3600) + " h";
}

std::string span_until(const std::string& time, TimePoint now) {
  using namespace std::chrono;
  const auto span = std::max(now - parse_time(time).value_or(now), Duration{});
  if (span < hours{1}) return fmt::format("{} min", duration_cast<minutes>(span).count());
  if (span < hours{48}) return count_of(duration_cast<hours>(span).count(), "hour");
  return with_commas(duration_cast<days>(span).count()) + " days";
}

// Only these become links: other schemes can run code.
std::string web_address(const std::string& url) {
  static const RE2 web{R"((?i)^https?://[^\s\pC]+$)"};
  return finds(web, url) ? url : "";
}

// An early release counted a reason's span back from the moment of its decision.
std::string timeless(std::string reason) {
  static const RE2 recent{R"(^((?:Flaky in|Passed) \d.*?) in the past (minute|hour|\d+ \w+)([:;]))"};
  if (!RE2::Replace(&reason, recent, R"(\1 within \2\3)")) return reason;
  return replace_all(replace_all(reason, "within minute", "within a minute"), "within hour", "within an hour");
}

}  // namespace

std::string describe_day(std::string_view time) {
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const auto month = parse_integer(time.substr(5, 2)).value_or(1);
  return fmt::format("{} {}", months.substr((month - 1) * 3, 3), parse_integer(time.substr(8, 2)).value_or(1));
}

std::string apply_filter(std::string_view filter, const std::string& value, TimePoint now) {
  if (consume(filter, "is:")) return truth(std::ranges::count(split(filter, ","), value) > 0);
  if (value.empty()) return "";
  if (consume(filter, "count:"))
    return fmt::format("{} {}{}", with_commas(std::llround(number(value))), filter, value == "1" ? "" : "s");
  if (filter == "any") return truth(value != "0" && value != "0.0");
  if (filter == "n") return with_commas(std::llround(number(value)));
  if (filter == "round") return rounded(number(value));
  if (filter == "exact") return fmt::format("{:.3g}", number(value));
  if (filter == "percent") return rounded(number(value) * 100) + "%";
  if (filter == "seconds") return describe_seconds(number(value));
  if (filter == "age") return span_until(value, now);
  if (filter == "ago" && now - parse_time(value).value_or(now) < std::chrono::days{60})
    return span_until(value, now) + " ago";
  if (filter == "day" || filter == "ago")
    return describe_day(value) + (format_time(now).starts_with(value.substr(0, 4)) ? "" : ", " + value.substr(0, 4));
  if (filter == "words") return replace_all(value, "_", " ");
  if (filter == "timeless") return timeless(value);
  if (filter == "state") return value == "disabled" ? "quarantined" : value;
  if (filter == "brief") return shorten(value, 40);
  if (filter == "when") return fmt::format("{} {} UTC", value.substr(0, 10), value.substr(11, 5));
  if (filter == "sha")
    return value.size() > 12 && is_hex_digit(value[8]) && is_valid_utf8(value.substr(0, 8)) ? value.substr(0, 8)
                                                                                            : value;
  if (filter == "line") return shorten(std::string_view{value}.substr(0, value.find('\n')), 240);
  if (filter == "url") return percent_encode(value);
  if (filter == "http") return web_address(value);
  throw std::logic_error{fmt::format("there is no filter {}", filter)};
}

}  // namespace deflake::api::pages
