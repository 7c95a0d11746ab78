#include "model/runs/platform.hpp"

#include "util/text.hpp"

namespace deflake {

std::optional<std::string> normalise_platform(std::string_view text) {
  text = trim(text);
  if (text.empty() || text.size() > 100 || !is_plain_text(text) || contains(text, ",")) return std::nullopt;
  return to_lower(text);
}

}  // namespace deflake
