#pragma once

#include <cstddef>

#include "server/http/spool.hpp"
#include "util/error.hpp"

namespace deflake::server {

enum class ContentEncoding { identity, gzip };

Result<ContentEncoding> parse_content_encoding(const std::string& header);

// Undoes the encoding. Stops as soon as the result passes `limit`, however much more it would be.
Result<Spool> decode(Spool body, ContentEncoding encoding, std::size_t limit);

Error body_too_large(std::size_t limit);

}  // namespace deflake::server
