#include "reports/encoding.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include <iconv.h>
#include <re2/re2.h>

#include "util/text.hpp"

namespace deflake::reports {
namespace {

using namespace std::string_view_literals;

class Converter {
 public:
  explicit Converter(const std::string& from) : handle_{iconv_open("UTF-8", from.c_str())} {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() {
    if (works()) iconv_close(handle_);
  }

  bool works() const { return reinterpret_cast<std::intptr_t>(handle_) != -1; }

  // What cannot be converted becomes U+FFFD, `unit` bytes at a time.
  void append(std::string_view bytes, std::size_t unit, std::string& out) const {
    std::array<char, 4096> buffer;
    auto* in = const_cast<char*>(bytes.data());
    for (auto left = bytes.size(); left > 0;) {
      auto* end = buffer.data();
      auto room = buffer.size();
      const bool stuck = iconv(handle_, &in, &left, &end, &room) == static_cast<std::size_t>(-1) && errno != E2BIG;
      out.append(buffer.data(), end);
      if (!stuck) continue;
      out += replacement_character;
      in += std::min(unit, left);
      left -= std::min(unit, left);
    }
  }

 private:
  iconv_t handle_;
};

struct WideEncoding {
  std::string_view mark;
  const char* name;
  std::size_t unit;
  std::size_t low_byte;
};

constexpr std::array wide_encodings{
    WideEncoding{"\xFF\xFE\0\0"sv, "UTF-32LE", 4, 0}, WideEncoding{"\0\0\xFE\xFF"sv, "UTF-32BE", 4, 3},
    WideEncoding{"\xFF\xFE"sv, "UTF-16LE", 2, 0}, WideEncoding{"\xFE\xFF"sv, "UTF-16BE", 2, 1}};

// Without a mark, the first two characters tell: every report begins with ASCII.
bool is_written_in(const WideEncoding& encoding, std::string_view bytes) {
  if (bytes.starts_with(encoding.mark)) return true;
  if (bytes.size() < 2 * encoding.unit) return false;
  for (std::size_t at = 0; at < 2 * encoding.unit; ++at) {
    if ((bytes[at] != 0) != (at % encoding.unit == encoding.low_byte)) return false;
  }
  return true;
}

std::string declared_encoding(std::string_view bytes) {
  static const RE2 declaration{R"(^\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)["'])", RE2::Latin1};
  std::string name;
  RE2::PartialMatch(std::string{bytes.substr(0, 200)}, declaration, &name);
  return to_lower(name);
}

std::size_t sequence_size(char lead) {
  const auto byte = static_cast<unsigned char>(lead);
  return byte >= 0xF0 ? 4 : byte >= 0xE0 ? 3 : 2;
}

// Keeps what is valid, because one stray byte in a failure's output must not respell the test names around it.
std::string repair_stray_bytes(std::string_view bytes) {
  const Converter western{"WINDOWS-1252"};
  std::array<std::string, 128> spellings;
  for (std::size_t index = 0; index < spellings.size(); ++index) {
    const auto byte = static_cast<char>(0x80 + index);
    spellings[index] = western.works() ? "" : replacement_character;
    if (western.works()) western.append({&byte, 1}, 1, spellings[index]);
  }
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    auto piece = bytes.substr(0, byte < 0x80 ? 1 : sequence_size(bytes.front()));
    if (byte < 0x80 || (byte >= 0xC2 && is_valid_utf8(piece))) {
      text += piece;
    } else {
      piece = piece.substr(0, 1);
      text += spellings[byte - 0x80];
    }
    bytes.remove_prefix(piece.size());
  }
  return text;
}

std::string decode(std::string bytes) {
  std::string text;
  for (const auto& encoding : wide_encodings) {
    if (!is_written_in(encoding, bytes)) continue;
    Converter{encoding.name}.append(bytes, encoding.unit, text);
    return text;
  }
  if (is_valid_utf8(bytes)) return bytes;
  const auto declared = declared_encoding(bytes);
  constexpr std::array doubted{""sv, "utf8"sv, "iso-8859-1"sv, "latin1"sv, "ascii"sv, "us-ascii"sv, "unicode"sv};
  if (!declared.starts_with("utf-") && !declared.starts_with("ucs") && std::ranges::count(doubted, declared) == 0) {
    if (const Converter converter{declared}; converter.works()) converter.append(bytes, 1, text);
    if (trim(text).starts_with("<?xml") && is_valid_utf8(text)) return text;
  }
  return repair_stray_bytes(bytes);
}

}  // namespace

std::string to_utf8(std::string bytes) {
  auto text = decode(std::move(bytes));
  std::size_t marks = 0;
  while (std::string_view{text}.substr(marks).starts_with("\xEF\xBB\xBF")) marks += 3;
  text.erase(0, marks);
  // NULs at the end are padding; anywhere else they are some test's output.
  while (text.ends_with('\0') || text.ends_with('\x1A')) text.pop_back();
  return contains(text, "\0"sv) ? replace_all(text, "\0"sv, replacement_character) : std::move(text);
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

}  // namespace deflake::reports
