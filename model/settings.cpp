#include "model/settings.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace deflake {

bool Settings::is_trunk(const std::string& branch) const {
  return branch.empty() ||
         std::ranges::any_of(trunk_branches, [&](const auto& glob) { return matches_glob(glob, branch); });
}

std::string Settings::platform_for(const std::string& platform) const {
  // The longest glob is the most specific.
  const std::pair<const std::string, std::string>* best = nullptr;
  for (const auto& alias : platform_aliases) {
    if (platform == alias.first) return alias.second;
    if (platform.empty() || !matches_glob(alias.first, platform)) continue;
    if (best == nullptr || alias.first.size() > best->first.size()) best = &alias;
  }
  return best == nullptr ? platform : best->second;
}

std::set<std::string> Settings::platforms_for(const std::set<std::string>& platforms) const {
  std::set<std::string> named;
  for (const auto& platform : platforms) named.insert(platform_for(platform));
  return named;
}

bool Settings::protects(const Test& test) const {
  return std::ranges::any_of(never_disable, [&](const TestPattern& pattern) { return pattern.matches(test); });
}

}  // namespace deflake
