#include "detectors/quarantine/life_cycle.hpp"

#include <iterator>

#include "detectors/quarantine/terms.hpp"
#include "model/pytorch/naming.hpp"

namespace deflake::detectors {
namespace {

const std::string all_platforms;

Platforms or_all(const Platforms& platforms) { return platforms.empty() ? Platforms{all_platforms} : platforms; }

bool covers(const ManualListing& manual, const std::string& platform) {
  return platform.empty() ? manual.platforms.empty() && manual.except.empty() : manual.covers(platform);
}

void remove_platform(std::optional<ManualListing>& manual, const std::string& platform) {
  if (!manual) return;
  if (!platform.empty() && manual->platforms.empty()) {
    manual->except.insert(platform);
    return;
  }
  std::erase_if(manual->platforms, [&](const std::string& listed) {
    return platform.empty() || listed == platform || listed == synonym_of(platform);
  });
  if (manual->platforms.empty()) manual.reset();
}

void mark_released(Quarantine& quarantine, const std::string& platform, const ReleaseMark& mark) {
  tidy_terms(quarantine.listing);
  if (!quarantine.listing.manual && quarantine.listing.is_open()) quarantine.listing.origin = Origin::automatic;
  // Closing marks every platform: what flaked elsewhere before the fix says nothing about the code after it.
  if (platform.empty() || !quarantine.listing.is_open()) quarantine.releases[all_platforms] = mark;
  quarantine.releases[platform] = mark;
  std::erase_if(quarantine.ignored_on, [&](const auto& where) { return !quarantine.listing.covers(where); });
}

}  // namespace

std::optional<ReleaseMark> release_of(const Quarantine& quarantine, const std::string& platform) {
  std::optional<ReleaseMark> newest;
  for (const auto& [released, mark] : quarantine.releases) {
    if (released != platform && !released.empty()) continue;
    if (!newest || mark.last_commit > newest->last_commit) newest = mark;
  }
  return newest;
}

Action listing_action(const Quarantine& quarantine, const std::string& platform) {
  if (!quarantine.listing.is_open()) return quarantine.releases.empty() ? Action::disable : Action::reopen;
  return !platform.empty() && quarantine.releases.contains(platform) ? Action::reopen : Action::widen;
}

void list_automatically(Quarantine& quarantine, const Decision& decision, TimePoint time) {
  auto& listing = quarantine.listing;
  if (!listing.is_open()) {
    listing.reason = decision.reason;
    listing.since = time;
  }
  quarantine.rejections.erase(decision.platform);
  if (!listing.manual) listing.origin = Origin::automatic;
  listing.automatic.insert(decision.platform);
  if (decision.reason != listing.reason) listing.own_reasons[decision.platform] = decision.reason;
}

bool learn_signatures(Quarantine& quarantine, std::span<const PastFailure> flakes) {
  const auto known = quarantine.signatures.size();
  for (const auto& flake : flakes) {
    for (const auto signature : flake.failure.signatures) {
      const auto elsewhere = [&](const PastFailure& other) {
        return other.failure.signatures.contains(signature) && !same_change(other.change, flake.change);
      };
      if (quarantine.signatures.contains(signature)) continue;
      if (flake.change.is_mainline() || std::ranges::any_of(flakes, elsewhere)) quarantine.signatures.insert(signature);
    }
  }
  return quarantine.signatures.size() > known;
}

std::vector<Decision> list_by_hand(Quarantine& quarantine, const DisableRequest& request, TimePoint now) {
  const auto before = quarantine;
  const auto& was = before.listing;
  auto& listing = quarantine.listing;
  std::vector<Decision> decisions;
  for (const auto& platform : or_all(request.platforms)) {
    const bool by_hand = was.manual && covers(*was.manual, platform);
    const auto old_reason = by_hand ? terms_given(was, platform).reason : "Disabled by hand";
    const Terms terms{request.reason.empty() ? old_reason : request.reason, request.until, request.only_flakes};
    if (by_hand && terms == terms_given(was, platform) && (!request.issue || request.issue == was.issue)) continue;
    const bool listed = platform.empty() ? by_hand : was.covers(platform);
    auto& decision =
        decisions.emplace_back(Decision{.action = listed ? Action::disable : listing_action(before, platform),
                                        .platform = platform,
                                        .reason = request.reason.empty() ? "Disabled by hand" : request.reason});
    if (request.until) decision.evidence["until"] = format_time(*request.until);
    list_on_terms(listing, platform, terms);
    std::erase_if(quarantine.held, [&](const auto& hold) { return listing.covers(hold.first); });
  }
  if (decisions.empty()) return decisions;
  listing.origin = Origin::manual;
  if (request.issue && std::exchange(listing.issue, request.issue) != request.issue) listing.issue_url.clear();
  if (!was.is_open()) listing.since = now;
  return decisions;
}

Decision release(Quarantine& quarantine, const std::string& platform, const ReleaseMark& mark, std::string reason) {
  auto& listing = quarantine.listing;
  for (const auto& listed : platform.empty() ? listing.platforms() : Platforms{}) quarantine.releases[listed] = mark;
  remove_platform(listing.manual, platform);
  std::erase_if(listing.automatic, [&](const auto& automatic) { return platform.empty() || automatic == platform; });
  mark_released(quarantine, platform, mark);
  return {.action = Action::enable, .platform = platform, .reason = std::move(reason)};
}

bool release_automatically(Quarantine& quarantine, const std::string& platform, const ReleaseMark& mark) {
  auto& listing = quarantine.listing;
  if ((listing.manual && listing.manual->covers(platform)) || listing.automatic.erase(platform) == 0) return false;
  mark_released(quarantine, platform, mark);
  return true;
}

std::vector<Decision> expire(Quarantine& quarantine, const ReleaseMark& mark, TimePoint now) {
  auto& listing = quarantine.listing;
  std::vector<Decision> decisions;
  for (const auto& [platform, time] : end_expired_terms(listing, now)) {
    if (listing.automatic.contains(platform)) continue;
    mark_released(quarantine, platform, mark);
    const auto until = format_time(time);
    auto reason = "It was disabled until " + until;
    if (platform.empty() && listing.is_open()) reason += "; it stays disabled on " + join(listing.platforms(), ", ");
    decisions.push_back({Action::enable, platform, reason, {{"until", until}}});
  }
  if (!listing.manual && listing.is_open()) listing.origin = Origin::automatic;
  return decisions;
}

void drop_expired(ClientList& list, TimePoint now) {
  for (auto& entry : list.entries) end_expired_terms(entry.listing, now);
  std::erase_if(list.entries, [](const ClientList::Entry& entry) { return !entry.listing.is_open(); });
}

std::vector<Decision> list_exactly(Quarantine& quarantine, const std::optional<ManualListing>& wanted,
                                   const std::string& reason, const ReleaseMark& mark, TimePoint now) {
  auto& listing = quarantine.listing;
  if (listing.scope() == wanted) return {};
  if (!wanted) return {release(quarantine, "", mark, reason)};

  const auto was = listing;
  const bool was_all = was.is_open() && was.platforms().empty();
  DisableRequest request{.reason = was.is_open() ? was.reason : reason,
                         .until = was.manual ? was.manual->until : std::nullopt,
                         .only_flakes = was.manual && was.only_flakes};
  std::ranges::copy_if(wanted->platforms.empty() ? was.except_platforms() : wanted->platforms,
                       std::inserter(request.platforms, request.platforms.end()),
                       [&](const std::string& platform) { return wanted->covers(platform) && !was.covers(platform); });
  const bool to_all = wanted->platforms.empty() && !was_all;
  auto decisions =
      to_all || !request.platforms.empty() ? list_by_hand(quarantine, request, now) : std::vector<Decision>{};
  if (was.is_open() && was.origin == Origin::imported) listing.origin = was.origin;

  if (was_all && !wanted->platforms.empty()) {
    listing.manual = {wanted->platforms, {}, request.until};
    tidy_terms(listing);
    for (const auto& platform : wanted->platforms) decisions.push_back({Action::disable, platform});
  }
  for (const auto& platform : wanted->platforms.empty() ? wanted->except : listing.platforms()) {
    if (listing.covers(platform) && !wanted->covers(platform))
      decisions.push_back(release(quarantine, platform, mark, ""));
  }
  for (auto& decision : decisions) decision.reason = reason;
  return decisions;
}

std::optional<ManualListing> after_edit(const Listing& listing, const std::optional<ManualListing>& before,
                                        const std::optional<ManualListing>& after, bool may_gain, bool may_lose) {
  if (!after) return may_lose ? std::nullopt : listing.scope();
  const auto is_covered = [&](const std::string& platform) {
    const bool was = before && before->covers(platform);
    const bool is = after->covers(platform);
    return was != is && (is ? may_gain : may_lose) ? is : listing.covers(platform);
  };
  auto named = listing.platforms();
  named.merge(listing.except_platforms());
  for (const auto& text : {before.value_or(ManualListing{}), *after}) {
    named.insert(text.platforms.begin(), text.platforms.end());
    named.insert(text.except.begin(), text.except.end());
  }
  const bool all_others = is_covered(all_platforms);
  std::erase_if(named, [&](const std::string& platform) { return is_covered(platform) == all_others; });
  if (all_others) return ManualListing{.except = named};
  return named.empty() ? std::nullopt : std::optional{ManualListing{named}};
}

Result<void> check_can_enable(const Quarantine& quarantine, const std::string& platform) {
  const auto& listing = quarantine.listing;
  if (!listing.is_open()) {
    return fail(Errc::not_found, "Quarantine {} is not on the list: it is {}", listing.id,
                quarantine.held.empty() ? "already closed" : "waiting for approval");
  }
  if (quarantine.from_settings) {
    return fail(Errc::conflict, "Quarantine {} comes from the setting 'always_disable'. Change it there", listing.id);
  }
  if (platform.empty() || listing.covers(platform)) return {};
  const auto where = listing.platforms().empty() ? "all platforms but " + join(listing.except_platforms(), ", ")
                                                 : join(listing.platforms(), ", ");
  return fail(Errc::not_found, "Quarantine {} does not cover the platform {}: it covers {}", listing.id,
              quote(platform), where);
}

}  // namespace deflake::detectors
