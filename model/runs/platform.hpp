#pragma once

#include <set>

#include "util/text.hpp"

namespace deflake {

using Platforms = std::set<std::string>;

// A platform's one spelling, or nullopt if `text` cannot name a single platform.
inline std::optional<std::string> normalise_platform(std::string_view text) {
  text = trim(text);
  if (text.empty() || text.size() > 100 || !is_plain_text(text) || contains(text, ",")) return std::nullopt;
  return to_lower(text);
}

}  // namespace deflake
