#include "reports/durations.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "model/report.hpp"
#include "model/text.hpp"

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
std::optional<double> parse_short_decimal(std::string_view text) {
  if (text.size() > 12 || !is_digit(text.front())) return std::nullopt;
  std::int64_t digits = 0;
  std::int64_t scale = 0;
  for (const char c : text) {
    if (c == '.' && scale == 0) {
      scale = 1;
    } else if (is_digit(c)) {
      digits = digits * 10 + (c - '0');
      scale *= 10;
    } else {
      return std::nullopt;
    }
  }
  return static_cast<double>(digits) / static_cast<double>(std::max<std::int64_t>(scale, 1));
}

}  // namespace

std::optional<double> parse_seconds(std::string_view text) {
  if (text.empty() || text.size() > 64) return std::nullopt;
  if (const auto plain = parse_short_decimal(text)) return plain;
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

}  // namespace deflake::reports
