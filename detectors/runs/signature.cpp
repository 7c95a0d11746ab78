#include "detectors/runs/signature.hpp"

#include "util/digest.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t signature_lines = 12;
constexpr std::size_t signature_bytes = 1000;

struct Mask {
  RE2 pattern;
  const char* replacement;
};

bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

// Random letters, as in a generated name, make runs of consonants that words do not have.
bool looks_random(std::string_view word) {
  static const RE2 unspeakable{R"(^[a-z_]*(?:[b-df-hj-np-tv-xz]{5}|q[b-km-tv-z]|[jvwx]{2}[b-df-hj-np-tv-xz])[a-z_]*$)"};
  return word.size() >= 5 && word.size() <= 12 && finds(unspeakable, word);
}

// Names of types and errors hold digits too, and those do tell errors apart.
bool is_fixed_name(std::string_view word) {
  static const RE2 name{
      R"(^(?:(?:b?float|u?int|complex|[fiu]|utf|sha|base)(?:8|16|32|64|128|256)|[A-Z]\w*(?:Error|Exception))$)"};
  return finds(name, word);
}

void append_word(std::string& text, std::string_view word) {
  constexpr std::size_t longest_id = 12;
  const bool has_digit = std::ranges::any_of(word, is_digit);
  const bool is_hex = word.size() >= 8 && std::ranges::all_of(word, is_hex_digit);
  if (has_digit ? is_fixed_name(word) : !is_hex && !looks_random(word)) {
    text += word;
  } else if (word.size() <= longest_id || !contains(word, "_")) {
    text += '#';
  } else {
    for (const auto piece : split(word, "_")) append_word(text, piece), text += '_';
  }
}

std::string mask_words(std::string_view line) {
  std::string masked;
  while (!line.empty()) {
    const auto size = std::ranges::find_if_not(line, is_word_character) - line.begin();
    size == 0 ? masked.push_back(line.front()) : append_word(masked, line.substr(0, size));
    line.remove_prefix(std::max<std::ptrdiff_t>(size, 1));
  }
  return masked;
}

std::string mask(std::string_view line) {
  static const std::array<Mask, 10> before{{
      {R"((?i)[\w/\\.:~-]*[/\\](?:te?mp|var/folders|dev/shm)[/\\][^\s'"`:,;)\]]*[/\\]([\w-]+\.[a-z]{1,6})\b)",
       "<tmp>/\\1"},
      // A network address, bytes, and the stumps around a runner's own ellipsis.
      {R"(\b(?:[[:xdigit:]]{1,4}:){3,}[[:xdigit:]:]*|\b[[:xdigit:]]{4}::[[:xdigit:]:]*\b|\bb'(?:[^'\\]|\\.)*')", "0"},
      {R"(\w+\.\.\.\w+)", "..."},
      {R"((elative difference[a-z ]*: )inf)", "\\1#"},
      {R"((?i)(?:\w:)?[\w/\\.~-]*[/\\](?:te?mp|var/folders|dev/shm)[/\\][^\s'"`:,;)\]]*|\btmp[a-z0-9_]{6,10}\b)",
       "<tmp>"},
      // The folders above a file differ from one machine to the next.
      {R"((^|[\s'"`(\[=])(?:file://|\w:)?(?:[/\\]+[\w.@+~-]+)+[/\\]+([\w.@+-]+\.\w+))", "\\1\\2"},
      {R"([[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|@[[:xdigit:]]{4,8}\b)", "#"},
      {R"(\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\d+ )?)?(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) +\d)",
       "0"},
      {R"(\d\.?(?:e[-+]\d+|[µμ]s)| (?:[mn]?s|(?:milli)?seconds?|minutes?|[KMG]i?B|bytes?)\b)", "0"},
      {R"(^thread '.*' (?:\(\d+\) )?panicked)", "panicked"},
  }};
  static const std::array<Mask, 4> after{{
      {R"([-+]?#(?:[\s,.:;/|±+-]*#)*[.,]*)", "#"},  // A list of numbers, an address, a time.
      {R"(\(# ?%\)|\[#\s*\](?:[\s,]*\[#\s*\])*)", "[#]"},
      {R"((# \w+)s\b)", "\\1"},  // "1 event", "2 events".
      {R"(\s+)", " "},
  }};
  std::string text{line};
  for (const auto& [pattern, replacement] : before) RE2::GlobalReplace(&text, pattern, replacement);
  // These name things in the source, where a digit is no accident.
  static const RE2 of_source{"No module named|has no attribute|cannot import name"};
  if (!finds(of_source, text) || contains(text, " at 0x")) text = mask_words(text);
  for (const auto& [pattern, replacement] : after) RE2::GlobalReplace(&text, pattern, replacement);
  return text;
}

// The rows of a table or an array, of which there are more or fewer each time.
bool is_data(std::string_view line) {
  static const RE2 data{R"(^(?:(?:x|y|ACTUAL|DESIRED): |Mismatch at index|First # mismatch|[\[(]*#[^a-z]*$|\[#\]: ))"};
  return finds(data, line);
}

}  // namespace

Signature signature_of(std::string_view headline) {
  std::vector<std::string> lines;
  while (!headline.empty() && lines.size() < signature_lines && !headline.starts_with("Call log:")) {
    auto line = mask(take_line(headline));
    if (lines.empty() || (!is_data(line) && std::ranges::count(lines, line) == 0)) lines.push_back(std::move(line));
  }
  auto text = shorten(join(lines, "\n"), signature_bytes);
  return {SignatureId{static_cast<std::int64_t>(digest_of(text).low)}, signature_version, std::move(text)};
}

}  // namespace deflake::detectors
