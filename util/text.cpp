#include "util/text.hpp"

#include <charconv>
#include <numeric>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <simdjson.h>

namespace deflake {
namespace {

constexpr std::string_view ellipsis = "…";

// Debian's Abseil has a string_view of its own.
absl::string_view to_absl(std::string_view text) { return {text.data(), text.size()}; }
std::string_view from_absl(absl::string_view text) { return {text.data(), text.size()}; }

bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

std::string_view head(std::string_view text, std::size_t size) {
  while (size > 0 && is_continuation(text[size])) --size;
  return text.substr(0, size);
}

std::string_view tail(std::string_view text, std::size_t size) {
  while (size > 0 && is_continuation(text[text.size() - size])) --size;
  return text.substr(text.size() - size);
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return value;
}

// Swapping two neighbouring letters is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  // Every name of every upload comes here, and nearly none has space around it.
  if (text.empty() || (!is_space(text.front()) && !is_space(text.back()))) return text;
  return from_absl(absl::StripAsciiWhitespace(to_absl(text)));
}

std::string to_lower(std::string_view text) { return absl::AsciiStrToLower(to_absl(text)); }

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase(to_absl(a), to_absl(b));
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return absl::StrReplaceAll(to_absl(text), {{to_absl(from), to_absl(to)}});
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

std::string join_views(std::span<const std::string_view> pieces, std::string_view separator) {
  return absl::StrJoin(pieces, to_absl(separator), [](std::string* out, std::string_view piece) { *out += piece; });
}

std::string join_present(std::initializer_list<std::string_view> pieces, std::string_view separator) {
  std::string joined;
  for (const auto piece : pieces) {
    if (!piece.empty()) joined.append(joined.empty() ? "" : separator).append(piece);
  }
  return joined;
}

std::string_view take_line(std::string_view& text) {
  auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (const auto piece : absl::StrSplit(to_absl(text), absl::ByAnyChar{to_absl(separators)}, absl::SkipWhitespace{})) {
    pieces.push_back(trim(from_absl(piece)));
  }
  return pieces;
}

std::optional<std::int64_t> parse_integer(std::string_view text) { return parse_whole<std::int64_t>(text); }

std::optional<double> parse_number(std::string_view text) { return parse_whole<double>(text); }

std::optional<bool> parse_boolean(std::string_view text) {
  const auto word = to_lower(text);
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  return std::nullopt;
}

bool is_valid_utf8(std::string_view text) { return text.empty() || simdjson::validate_utf8(text); }

bool is_plain_text(std::string_view text) { return is_valid_utf8(text) && std::ranges::none_of(text, is_control); }

std::string shorten(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string{text};
  return fmt::format("{}{}", head(text, limit - ellipsis.size()), ellipsis);
}

std::string keep_ends(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string{text};
  constexpr std::string_view gap = "\n[…]\n";
  const auto half = (limit - gap.size()) / 2;
  return fmt::format("{}{}{}", head(text, half), gap, tail(text, half));
}

std::string quote(std::string_view text) {
  auto shown = shorten(text, 120);
  const bool valid = is_valid_utf8(shown);
  for (auto& c : shown) {
    if (is_control(c)) c = ' ';
    if (!valid && static_cast<unsigned char>(c) >= 0x80) c = '?';
  }
  return fmt::format("'{}'", shown);
}

std::string markdown_block(std::string_view text) {
  const auto content = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  std::string fence = "```";
  while (contains(content, fence)) fence += fence;
  return fence + "\n" + content + "\n" + fence + "\n";
}

std::string count_of(std::int64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

bool matches_glob(std::string_view pattern, std::string_view text) {
  std::size_t at = 0;
  std::size_t star = pattern.npos;
  std::size_t resume = 0;
  for (std::size_t read = 0; read < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      resume = read;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == text[read])) {
      ++at;
      ++read;
    } else if (star != pattern.npos) {
      at = star + 1;
      read = ++resume;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == pattern.npos;
}

std::optional<std::string_view> likely_meant(std::string_view word, std::span<const std::string_view> known) {
  if (word.size() > 64) return std::nullopt;
  const auto lowered = to_lower(word);
  for (const auto candidate : known) {
    const std::size_t allowed = candidate.size() >= 8 ? 2 : candidate.size() >= 4 ? 1 : 0;
    if (edit_distance(lowered, candidate) <= allowed) return candidate;
  }
  return std::nullopt;
}

std::string shell_word(std::string_view text) {
  const auto plain = [](char c) { return is_letter(c) || is_digit(c) || contains("_-./:=,+@", {&c, 1}); };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string{text};
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string shell_command(const std::vector<std::string>& words, std::string_view folder) {
  std::vector<std::string> quoted;
  if (!is_among(folder, {"", "."})) quoted = {"cd", shell_word(folder), "&&"};
  for (const auto& word : words) quoted.push_back(shell_word(word));
  return join(quoted, " ");
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = is_letter(c) || is_digit(c) || contains("-._~", {&c, 1});
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string with_commas(std::int64_t number) {
  auto digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string markdown_code(std::string_view text) {
  std::string content{text};
  std::ranges::replace_if(content, is_control, ' ');
  std::string fence = "`";
  while (contains(content, fence)) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 || content.empty() ? " " : "", content);
}

}  // namespace deflake
