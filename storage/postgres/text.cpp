#include "storage/postgres/text.hpp"

#include <charconv>

#include "model/ids.hpp"
#include "util/text.hpp"

namespace deflake::storage {

constexpr std::string_view mark = "\xEF\xB7\x90";

bool is_escaped(std::string_view stored) { return contains(stored, mark); }

bool needs_escaping(std::string_view text) {
  return text.find('\0') != text.npos || is_escaped(text) || !is_valid_utf8(text);
}

std::string escape_text(std::string_view text) {
  std::string stored;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto character = text.substr(0, lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
    const bool fits = !needs_escaping(character);
    stored += fits ? std::string{character} : fmt::format("{}{:02x}", mark, lead);
    text.remove_prefix(fits ? character.size() : 1);
  }
  return stored;
}

std::string unescape_text(std::string_view stored) {
  std::string text;
  for (auto at = stored.find(mark); at != stored.npos; at = stored.find(mark)) {
    const auto digits = stored.substr(at + mark.size(), 2);
    unsigned char byte = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
    text.append(stored.substr(0, at)).push_back(static_cast<char>(byte));
    stored.remove_prefix(at + mark.size() + digits.size());
  }
  return text.append(stored);
}

}  // namespace deflake::storage
