#include "reports/formats/shared/durations.hpp"

#include <cmath>

#include "model/runs/report.hpp"

namespace deflake::reports {
namespace {

std::optional<double> parse_localised(std::string_view text) {
  const auto mark = text.find_last_of(".,");
  const bool decimal = mark != text.npos && std::ranges::count(text, text[mark]) == 1;
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool grouping = c == '.' || c == ',' || c == ' ' || c == '\'' || static_cast<unsigned char>(c) >= 0x80;
    if (at == mark && decimal) plain += '.';
    if (!grouping) plain += c;
  }
  return parse_number(plain);
}

// "12.345", as nearly all are written, which a general parser takes several times as long over.
// In milliseconds; unknown_duration for any other form.
std::int32_t parse_short_decimal(std::string_view text) {
  if (text.empty() || text.size() > 10 || !is_digit(text.front())) return unknown_duration;
  std::int64_t digits = 0;
  std::size_t at = 0;
  const auto read_digits = [&] {
    for (; at < text.size() && is_digit(text[at]); ++at) digits = digits * 10 + (text[at] - '0');
  };
  read_digits();
  if (at < text.size() && text[at] == '.') ++at;
  const auto decimals = text.size() - at;
  read_digits();
  if (at < text.size() || decimals > 3) return unknown_duration;
  static constexpr std::array scales{1000, 100, 10, 1};
  digits *= scales[decimals];
  return digits < INT32_MAX ? static_cast<std::int32_t>(digits) : unknown_duration;
}

}  // namespace

std::optional<double> parse_seconds(std::string_view text) {
  if (text.empty() || text.size() > 64) return std::nullopt;
  if (const auto plain = parse_short_decimal(text); plain != unknown_duration) return plain / 1000.0;
  if (const auto plain = parse_number(text)) return plain;
  text = trim(text);
  double unit = 1;
  if (text.ends_with("ms")) unit = 0.001;
  if (text.ends_with('s')) text = trim(text.substr(0, text.size() - (unit == 1 ? 1 : 2)));
  std::optional<double> total;
  for (const auto field : split(text, ":")) {
    const auto value = parse_localised(field);
    if (!value) return std::nullopt;
    total = total.value_or(0) * 60 + *value * unit;
  }
  return total;
}

std::int32_t to_milliseconds(std::optional<double> seconds) {
  if (!seconds || !(*seconds >= 0 && *seconds * 1000 < INT32_MAX)) return unknown_duration;
  return static_cast<std::int32_t>(std::lround(*seconds * 1000));
}

std::int32_t read_duration(std::string_view seconds) {
  const auto plain = parse_short_decimal(seconds);
  return plain != unknown_duration ? plain : to_milliseconds(parse_seconds(seconds));
}

}  // namespace deflake::reports
