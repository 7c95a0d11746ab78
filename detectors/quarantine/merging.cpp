#include "detectors/quarantine/merging.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/terms.hpp"

namespace deflake::detectors {

Result<void> check_entries_merge(const Test& old, const Listing& from, const Test& successor, const Listing& into,
                                 const Settings& settings) {
  if (from.is_open() && settings.protects(successor))
    return fail(Errc::conflict, "{} matches the project's setting 'never_disable'. Enable {} first",
                quote(successor.name), quote(old.name));
  if (from.manual && into.manual && (from.manual != into.manual || from.own_terms != into.own_terms))
    return fail(Errc::conflict, "Both tests are disabled by hand, in different ways. Enable one of them first");
  return {};
}

std::vector<Decision> fold_entry(Quarantine& from, Quarantine& into, const ReleaseMark& mark) {
  if (!into.listing.is_open()) {
    into.listing.origin = from.listing.origin;
    into.listing.reason = from.listing.reason;
    into.listing.since = from.listing.since;
  }
  if (!into.listing.manual) {
    into.listing.manual = from.listing.manual;
    into.listing.only_flakes = from.listing.only_flakes;
    into.listing.own_terms = from.listing.own_terms;
  }
  if (!into.listing.issue) {
    into.listing.issue = from.listing.issue;
    into.listing.issue_url = from.listing.issue_url;
  }
  for (const auto& platform : from.listing.automatic) {
    const auto& reasons = from.listing.own_reasons;
    if (into.listing.automatic.insert(platform).second)
      into.listing.own_reasons[platform] = reasons.contains(platform) ? reasons.at(platform) : from.listing.reason;
  }
  tidy_terms(into.listing);
  into.signatures.insert(from.signatures.begin(), from.signatures.end());
  into.held.merge(std::exchange(from.held, {}));
  std::erase_if(into.held, [&](const auto& hold) { return into.listing.covers(hold.first); });
  if (!from.listing.is_open()) return {};
  return {release(from, "", mark, fmt::format("Entry {} takes its place", into.listing.id))};
}

namespace {

// Keeps of a person's platforms only those that were asked for since `before`.
void keep_newer_terms(Listing& listing, const Listing& before) {
  const auto is_newer = [&](const std::string& platform) {
    const bool was_listed = platform.empty() ? before.manual->platforms.empty() : before.manual->covers(platform);
    return !was_listed || terms_given(listing, platform) != terms_given(before, platform);
  };
  if (listing.manual->platforms.empty() && is_newer("")) return;
  auto named = listing.manual->platforms;
  for (const auto& own : listing.own_terms) named.insert(own.first);
  std::map<std::string, Terms> kept;
  for (const auto& platform : named) {
    if (is_newer(platform)) kept[platform] = terms_given(listing, platform);
  }
  listing.manual.reset();
  listing.own_terms.clear();
  for (const auto& [platform, terms] : kept) list_on_terms(listing, platform, terms);
}

}  // namespace

Quarantine without_merged_entry(Quarantine merged, const Quarantine& from, const Quarantine& into) {
  auto& listing = merged.listing;
  if (listing.manual && from.listing.manual && !into.listing.manual) {
    auto [emptied, folded] = std::pair{from, into};
    fold_entry(emptied, folded, {});
    keep_newer_terms(listing, folded.listing);
  }
  if (!into.listing.issue && listing.issue == from.listing.issue) {
    listing.issue.reset();
    listing.issue_url.clear();
  }
  const auto came_with = [](const auto& key, const auto& theirs, const auto& own) {
    return theirs.contains(key) && !own.contains(key);
  };
  std::erase_if(listing.automatic, [&](const auto& platform) {
    return came_with(platform, from.listing.automatic, into.listing.automatic);
  });
  std::erase_if(merged.held, [&](const auto& hold) { return came_with(hold.first, from.held, into.held); });
  std::erase_if(merged.signatures, [&](SignatureId id) { return came_with(id, from.signatures, into.signatures); });
  if (!listing.manual) listing.origin = Origin::automatic;
  if (!into.listing.id) {
    listing.id = {};
    merged.releases.clear();
    merged.rejections.clear();
  }
  tidy_terms(listing);
  return merged;
}

TrackRecord inherit_record(const TrackRecord& earlier, const std::optional<TrackRecord>& own, TestId successor) {
  auto record = earlier;
  record.subject = successor;
  if (!own) return record;
  // The streak is that since the later failure. The rate is over both names.
  if (own->last_failure >= earlier.last_failure) record = *own;
  const auto& other = own->last_failure >= earlier.last_failure ? earlier : *own;
  record.variants.insert(other.variants.begin(), other.variants.end());
  record.signatures.insert(other.signatures.begin(), other.signatures.end());
  record.fails_alone |= other.fails_alone;
  record.reopenings = std::max(record.reopenings, other.reopenings);
  record.first_tries += other.first_tries;
  record.failed_first_tries += other.failed_first_tries;
  record.span += other.first_tries;
  return record;
}

}  // namespace deflake::detectors
