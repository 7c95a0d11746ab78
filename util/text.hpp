#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace deflake {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_hex_digit(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7F; }
constexpr bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

constexpr bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);  // ASCII letters only.
bool equals_ignoring_case(std::string_view a, std::string_view b);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Removes `prefix` from the front of `text`, if it is there.
bool consume(std::string_view& text, std::string_view prefix);

// What follows the last slash or backslash.
std::string_view base_name(std::string_view path);

// Removes the first line from `text` and returns it without its line ending.
std::string_view take_line(std::string_view& text);

// The number, from 1, of the line that holds `offset`.
std::size_t line_at(std::string_view text, std::size_t offset);

// The trimmed, non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string join_views(std::span<const std::string_view> pieces, std::string_view separator);

// For any container of strings. It only makes views, which keeps the library out of this header.
template <class Strings>
std::string join(const Strings& pieces, std::string_view separator) {
  static_assert(std::is_reference_v<decltype(*std::begin(pieces))>, "the views would outlive temporary pieces");
  return join_views(std::vector<std::string_view>(std::begin(pieces), std::end(pieces)), separator);
}

// Like join, but leaves out empty pieces.
std::string join_present(std::initializer_list<std::string_view> pieces, std::string_view separator);

// These take the whole text or nothing.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);
std::optional<bool> parse_boolean(std::string_view text);

bool is_valid_utf8(std::string_view text);
bool is_plain_text(std::string_view text);  // UTF-8 without control characters.

// The start of UTF-8 `text`, ending in "…" if it had to be cut to fit `limit` bytes.
std::string shorten(std::string_view text, std::size_t limit);

// Like shorten, but cuts the middle: an error says most at its two ends.
std::string keep_ends(std::string_view text, std::size_t limit);

// Someone else's text, fit to stand inside a message of ours: in quotes, short, on one line, valid UTF-8.
std::string quote(std::string_view text);

// One word of a POSIX shell's command, quoted where it has to be.
std::string shell_word(std::string_view text);
// These words as a command, after a `cd` to the folder unless that is "" or ".".
std::string shell_command(const std::vector<std::string>& words, std::string_view folder = "");
// For a URL's query or one segment of its path.
std::string percent_encode(std::string_view text);
// "2,661".
std::string with_commas(std::int64_t number);
// Someone else's text as a Markdown code span, on one line.
std::string markdown_code(std::string_view text);
// And as a block of code, with a line ending.
std::string markdown_block(std::string_view text);

// "1 run", "2 runs"; `many` is for irregular nouns.
std::string count_of(std::int64_t count, std::string_view one, std::string_view many = {});

// `*` matches any text and `?` any one byte. Nothing else is special, since test names are full of brackets.
bool matches_glob(std::string_view pattern, std::string_view text);

// The known word that `word` is probably a slip for.
std::optional<std::string_view> likely_meant(std::string_view word, std::span<const std::string_view> known);

}  // namespace deflake
