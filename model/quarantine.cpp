#include "model/quarantine.hpp"

#include "model/text.hpp"

namespace deflake {

bool ManualListing::covers(const std::string& platform) const {
  return platforms.empty() ? !except.contains(platform) : platforms.contains(platform);
}

bool Listing::covers(const std::string& platform) const {
  return earned.contains(platform) || (manual && manual->covers(platform));
}

bool Listing::matches(const Test& other) const {
  return match == Match::exact ? test.id == other.id : pattern().matches(other);
}

Platforms Listing::platforms() const {
  if (!manual) return earned;
  auto all = manual->platforms;
  if (!all.empty()) all.insert(earned.begin(), earned.end());
  return all;
}

Platforms Listing::except_platforms() const {
  auto except = manual ? manual->except : Platforms{};
  for (const auto& platform : earned) except.erase(platform);
  return except;
}

}  // namespace deflake
