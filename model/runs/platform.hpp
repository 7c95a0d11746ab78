#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace deflake {

using Platforms = std::set<std::string>;

// A platform's one spelling, or nullopt if `text` cannot name a single platform.
std::optional<std::string> normalise_platform(std::string_view text);

}  // namespace deflake
