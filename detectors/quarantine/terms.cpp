#include "detectors/quarantine/terms.hpp"

#include "model/pytorch/naming.hpp"

namespace deflake::detectors {
namespace {

void add_platform(std::optional<ManualListing>& manual, const std::string& platform) {
  if (!manual) {
    manual = ManualListing{.platforms = platform.empty() ? Platforms{} : Platforms{platform}};
  } else if (platform.empty()) {
    manual->platforms.clear();
    manual->except.clear();
  } else if (manual->platforms.empty()) {
    manual->except.erase(platform);
    manual->except.erase(std::string{synonym_of(platform)});
  } else {
    manual->platforms.insert(platform);
  }
}

void make_usual(Listing& listing, const Terms& terms) {
  for (const auto& platform : listing.automatic) listing.own_reasons.try_emplace(platform, listing.reason);
  listing.reason = terms.reason;
  listing.only_flakes = terms.only_flakes;
  if (listing.manual) listing.manual->until = terms.until;
}

}  // namespace

Terms terms_given(const Listing& listing, const std::string& platform) {
  for (const auto& name : {platform, std::string{synonym_of(platform)}}) {
    if (listing.own_terms.contains(name)) return listing.own_terms.at(name);
  }
  return listing.usual_terms();
}

void list_on_terms(Listing& listing, const std::string& platform, const Terms& terms) {
  const bool becomes_usual = !listing.manual || platform.empty();
  if (listing.manual && platform.empty()) {
    for (const auto& named : listing.manual->platforms) listing.own_terms.try_emplace(named, listing.usual_terms());
  }
  add_platform(listing.manual, platform);
  if (becomes_usual) {
    make_usual(listing, terms);
  } else {
    if (const std::string other{synonym_of(platform)};
        listing.manual->platforms.contains(other) || listing.own_terms.contains(other))
      listing.own_terms[other] = terms;
    listing.own_terms[platform] = terms;
  }
  tidy_terms(listing);
}

void tidy_terms(Listing& listing) {
  const auto& manual = listing.manual;
  auto& own = listing.own_terms;
  auto& reasons = listing.own_reasons;
  std::erase_if(own, [&](const auto& entry) { return !manual || !manual->covers(entry.first); });
  std::erase_if(reasons, [&](const auto& entry) { return !listing.automatic.contains(entry.first); });
  const auto has_own = [&](const std::string& platform) { return own.contains(platform); };
  if (manual && !manual->platforms.empty() && std::ranges::all_of(manual->platforms, has_own))
    make_usual(listing, own.begin()->second);
  if (!manual && !reasons.empty() && reasons.size() == listing.automatic.size())
    listing.reason = reasons.begin()->second;
  std::erase_if(own, [&](const auto& entry) { return entry.second == listing.usual_terms(); });
  std::erase_if(reasons, [&](const auto& entry) { return entry.second == listing.reason; });
}

std::map<std::string, TimePoint> end_expired_terms(Listing& listing, TimePoint now) {
  std::map<std::string, TimePoint> ended;
  if (!listing.manual) return ended;
  const auto is_over = [&](const Terms& terms) { return terms.until && *terms.until <= now; };
  auto& manual = *listing.manual;
  for (const auto& platform : manual.platforms) {
    if (const auto terms = terms_given(listing, platform); is_over(terms)) ended[platform] = *terms.until;
  }
  std::erase_if(listing.own_terms, [&](const auto& entry) { return is_over(entry.second); });
  if (manual.platforms.empty()) {
    if (!is_over(listing.usual_terms())) return ended;
    ended[""] = *manual.until;
    manual.except.clear();
    for (const auto& [platform, terms] : listing.own_terms) manual.platforms.insert(platform);
  }
  for (const auto& [platform, until] : ended) manual.platforms.erase(platform);
  if (manual.platforms.empty()) listing.manual.reset();
  tidy_terms(listing);
  return ended;
}

}  // namespace deflake::detectors
