#pragma once

#include <string>
#include <string_view>

// PostgreSQL's text holds neither NUL nor invalid UTF-8, where SQLite's holds any bytes. Such a byte is stored as the
// noncharacter U+FDD0 and two hex digits, as are the bytes of U+FDD0 itself, so that every text comes back as it was.
namespace deflake::storage {

bool needs_escaping(std::string_view text);
std::string escape_text(std::string_view text);

bool is_escaped(std::string_view stored);
std::string unescape_text(std::string_view stored);

}  // namespace deflake::storage
