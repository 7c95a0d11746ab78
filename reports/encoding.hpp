#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace deflake::reports {

// Any text file as valid UTF-8, without a byte order mark or NUL.
// The bytes are trusted over a declaration, since tools declare UTF-16 and write UTF-8. Bytes that are not UTF-8
// are read in the encoding that an XML declaration names, or else as Windows-1252.
std::string to_utf8(std::string bytes);

// The number, from 1, of the line that holds `offset`.
std::size_t line_at(std::string_view text, std::size_t offset);

}  // namespace deflake::reports
