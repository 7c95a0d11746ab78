#pragma once

#include <string>

namespace deflake::reports {

struct Decoded {
  std::string text;              // Valid UTF-8, without a byte order mark or NUL.
  bool has_stray_bytes = false;  // It was to be UTF-8, and some bytes were not. Each became U+FFFD.
};

// Reads bytes in the encoding of their byte order mark, or else in `unmarked`. Nothing is guessed.
Decoded decode_text(std::string bytes, const std::string& unmarked);

std::string to_utf8(std::string bytes);

// Whether it names an encoding in which an XML declaration reads as it does in ASCII.
bool extends_ascii(const std::string& name);

// With U+FFFD for each NUL.
std::string without_nul(std::string text);

}  // namespace deflake::reports
