#include "model/quarantine/listing.hpp"

#include "model/pytorch/naming.hpp"

namespace deflake {

bool ManualListing::covers(const std::string& platform) const {
  const auto& named = platforms.empty() ? except : platforms;
  return (named.contains(platform) || named.contains(std::string{synonym_of(platform)})) != platforms.empty();
}

Terms Listing::terms_on(const std::string& platform) const {
  if (!manual || !(platform.empty() || manual->covers(platform)))
    return {own_reasons.contains(platform) ? own_reasons.at(platform) : reason, std::nullopt, true};
  const auto outlast = [](Terms& terms, const Terms& other) {
    terms.until = terms.until && other.until ? std::max(terms.until, other.until) : std::nullopt;
  };
  auto terms = usual_terms();
  for (const auto& [its_platform, own] : own_terms) {
    if (platform.empty()) {
      outlast(terms, own);
      terms.only_flakes &= own.only_flakes;
    } else if (its_platform == platform || its_platform == synonym_of(platform)) {
      terms = own;
      if (manual->platforms.empty()) outlast(terms, usual_terms());
    }
  }
  return terms;
}

Excuses Listing::excuses_on(const std::string& platform) const {
  if (terms_on(platform).only_flakes) return Excuses::known_flakes;
  return origin == Origin::imported ? Excuses::every_failure_until_it_flakes : Excuses::every_failure;
}

std::optional<TimePoint> Listing::next_expiry() const {
  auto first = usual_terms().until;
  for (const auto& [platform, own] : own_terms) {
    if (own.until && (!first || own.until < first)) first = own.until;
  }
  return first;
}

bool Listing::covers(const std::string& platform) const {
  return automatic.contains(platform) || (manual && manual->covers(platform));
}

bool Listing::matches(const Test& other) const {
  return match == Match::exact ? test.id == other.id : matches(other.suite, other.name, other.file);
}

bool Listing::matches(std::string_view suite, std::string_view name, std::string_view file) const {
  if (match == Match::pytorch) return matches_as_pytorch(test, suite, name);
  return matches_glob(test.suite, suite) && matches_glob(test.name, name) && matches_glob(test.file, file);
}

std::optional<ManualListing> Listing::scope() const {
  return is_open() ? std::optional{ManualListing{platforms(), except_platforms()}} : std::nullopt;
}

Platforms Listing::platforms() const {
  if (!manual) return automatic;
  auto all = manual->platforms;
  if (!all.empty()) all.insert(automatic.begin(), automatic.end());
  return all;
}

Platforms Listing::except_platforms() const {
  auto except = manual ? manual->except : Platforms{};
  for (const auto& platform : automatic) except.erase(platform);
  return except;
}

}  // namespace deflake
