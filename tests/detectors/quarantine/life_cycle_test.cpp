#include "detectors/quarantine/life_cycle.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::life_cycle_test {
namespace {

using namespace detectors;

using Wanted = std::optional<ManualListing>;

const ReleaseMark mark{5_commit, now};

// An entry of yesterday.
Quarantine entry(const Platforms& automatic, const Wanted& manual = std::nullopt) {
  return {.listing = {.origin = manual ? Origin::manual : Origin::automatic,
                      .manual = manual,
                      .automatic = automatic,
                      .reason = "Old",
                      .since = now - 24h}};
}

Quarantine by_hand(const ManualListing& manual) { return entry({}, manual); }

std::string terms(const Listing& listing) {
  const auto until = listing.manual ? listing.manual->until : std::nullopt;
  return fmt::format("{}, {}, since {}{}{}{}", listing.reason, name_of(listing.origin),
                     listing.since == now ? "now" : "yesterday", until ? ", until " + format_time(*until) : "",
                     listing.issue ? fmt::format(", #{}", *listing.issue) : "", listing.issue_url);
}

std::string marks(const Quarantine& quarantine) {
  return show_each(quarantine.releases, ",", [](const auto& one) { return one.first.empty() ? "all" : one.first; });
}

TEST_CASE("the release that bears on a platform is the newer of its own and that of all") {
  const auto commit = [](const Quarantine& quarantine) {
    return release_of(quarantine, "linux").value_or(ReleaseMark{}).last_commit.value;
  };
  check_rows<std::int64_t>({
      {"there was none", commit({}), 0},
      {"another platform's", commit({.releases = {{"rocm", {3_commit}}}}), 0},
      {"that of all", commit({.releases = {{"", {3_commit}}}}), 3},
      {"its own is newer", commit({.releases = {{"", {3_commit}}, {"linux", {4_commit}}}}), 4},
      {"its own is older", commit({.releases = {{"", {3_commit}}, {"linux", {2_commit}}}}), 3},
  });
}

TEST_CASE("a listing is called disable, widen or reopen") {
  const auto action = [](const Quarantine& quarantine, const char* platform = "linux") {
    return std::string{name_of(listing_action(quarantine, platform))};
  };
  const Listing open{.automatic = {"rocm"}};
  check_rows({
      {"it was never listed", action({}), "disable"},
      {"it is closed, after a release anywhere", action({.releases = {{"rocm", mark}}}), "reopen"},
      {"it is open on another platform", action({open}), "widen"},
      {"and was released on this one", action({.listing = open, .releases = {{"linux", mark}}}), "reopen"},
      {"and was once closed", action({.listing = open, .releases = {{"", mark}}}), "widen"},
      {"going to all platforms widens", action({.listing = open, .releases = {{"", mark}}}, ""), "widen"},
  });
}

std::string listed_automatically(Quarantine quarantine) {
  quarantine.rejections = {{"linux", mark}, {"rocm", mark}};
  list_automatically(quarantine, {Action::disable, "linux", "Flaky"}, now);
  REQUIRE(show_each(quarantine.rejections, ",", [](const auto& one) { return one.first; }) == "rocm");
  return show(quarantine.listing) + ": " + terms(quarantine.listing);
}

TEST_CASE("an automatic listing lifts its platform's rejection, and gives only a closed entry new terms") {
  check_rows({
      {"it was closed", listed_automatically({{.origin = Origin::manual}}), "automatic linux: Flaky, auto, since now"},
      {"it is open", listed_automatically(entry({"win"})), "automatic linux,win: Old, auto, since yesterday"},
      {"by hand", listed_automatically(by_hand(only({"win"}))),
       "automatic linux and manual win: Old, manual, since yesterday"},
  });
}

std::string learned(const std::vector<PastFlake>& flakes, Quarantine quarantine = {}) {
  const bool any = learn_signatures(quarantine, past_failures(flakes));
  return show_all(quarantine.signatures) + (any ? ", with news" : "");
}

TEST_CASE("an error seen on a single branch is not one that the test is listed for") {
  const std::vector<PastFlake> mixed{{1, 0h, trunk, 1_signature},
                                     {2, 0h, topic, 2_signature},
                                     {3, 0h, topic, 2_signature},
                                     {4, 0h, topic, 3_signature},
                                     {5, 0h, other_topic, 3_signature}};
  check_rows({
      {"once on trunk", learned({{1, 0h, trunk}}), "1, with news"},
      {"twice on one branch", learned({{1, 0h, topic}, {2, 0h, topic}}), "none"},
      {"on two branches", learned({{1, 0h, topic}, {2, 0h, other_topic}}), "1, with news"},
      {"each signature stands alone", learned(mixed), "1,3, with news"},
      {"they are known already", learned(mixed, {.signatures = {1_signature, 3_signature}}), "1,3"},
  });
}

std::string disabled(Quarantine quarantine, const Platforms& platforms) {
  const auto decisions = list_by_hand(quarantine, {.platforms = platforms}, now);
  return show(decisions) + " -> " + show(quarantine.listing);
}

TEST_CASE("disabling by hand gives a decision for each platform that changes") {
  check_rows({
      {"no platform means all", disabled({}, {}), "disable all -> manual all"},
      {"two platforms", disabled({}, {"linux", "rocm"}), "disable linux, disable rocm -> manual linux,rocm"},
      {"a repeat", disabled(by_hand(only({"linux"})), {"linux"}), "none -> manual linux"},
      {"one of all", disabled(by_hand(all_platforms), {"linux"}), "none -> manual all"},
      {"one more", disabled(by_hand(only({"linux"})), {"linux", "rocm"}), "widen rocm -> manual linux,rocm"},
      {"from one to all", disabled(by_hand(only({"linux"})), {}), "widen all -> manual all"},
      {"from all but one to all", disabled(by_hand(all_except({"win"})), {}), "widen all -> manual all"},
      {"an exception", disabled(by_hand(all_except({"mac", "win"})), {"win"}), "widen win -> manual all except mac"},
      {"in its other spelling", disabled(by_hand(all_except({"win"})), {"windows"}), "widen windows -> manual all"},
      {"an automatic platform", disabled(entry({"linux"}), {"linux"}),
       "disable linux -> automatic linux and manual linux"},
      {"a released entry", disabled({.releases = {{"", mark}}}, {"linux"}), "reopen linux -> manual linux"},
  });
}

std::string new_terms(Quarantine quarantine, const DisableRequest& request) {
  const auto decisions = list_by_hand(quarantine, request, now);
  return show_each(decisions, ", ", show_whole) + " -> " + terms(quarantine.listing);
}

TEST_CASE("disabling by hand sets the terms, and new terms are a decision") {
  auto old = by_hand(all_platforms);
  old.listing.issue = 4;
  old.listing.issue_url = " with its link";
  const auto ending = by_hand({.until = now});
  check_rows({
      {"no reason is given", new_terms({}, {}), "disable all: Disabled by hand -> Disabled by hand, manual, since now"},
      {"an automatic entry becomes manual", new_terms(entry({"linux"}), {}),
       "widen all: Disabled by hand -> Disabled by hand, manual, since yesterday"},
      {"the same terms", new_terms(old, {.reason = "Old", .issue = 4}),
       "none -> Old, manual, since yesterday, #4 with its link"},
      {"a new reason", new_terms(old, {.reason = "New"}),
       "disable all: New -> New, manual, since yesterday, #4 with its link"},
      {"a new issue", new_terms(old, {.issue = 5}),
       "disable all: Disabled by hand -> Old, manual, since yesterday, #5"},
      {"a new end", new_terms(ending, {.until = now + 24h}),
       "disable all: Disabled by hand [until=2024-10-05T00:00:00Z] -> Old, manual, since yesterday, until "
       "2024-10-05T00:00:00Z"},
      {"no end any more", new_terms(ending, {}), "disable all: Disabled by hand -> Old, manual, since yesterday"},
  });
}

TEST_CASE("disabling by hand ends the holds that it covers") {
  Quarantine quarantine{.held = {{"linux", {}}, {"rocm", {}}}};
  list_by_hand(quarantine, {.platforms = {"linux"}}, now);
  CHECK(show_each(quarantine.held, ",", [](const auto& hold) { return hold.first; }) == "rocm");
}

std::string released(Quarantine quarantine, const std::string& platform) {
  release(quarantine, platform, mark, "");
  return show(quarantine.listing) + "; marked " + marks(quarantine);
}

TEST_CASE("a person's release takes a platform off the list, and closing marks every platform") {
  check_rows({
      {"one of two", released(entry({"linux", "rocm"}), "linux"), "automatic rocm; marked linux"},
      {"the last", released(entry({"linux"}), "linux"), "closed; marked all,linux"},
      {"all at once", released(entry({"linux"}, only({"rocm"})), ""), "closed; marked all,linux,rocm"},
      {"one that is listed both ways", released(entry({"linux"}, only({"linux", "rocm"})), "linux"),
       "manual rocm; marked linux"},
      {"one in its other spelling", released(by_hand(only({"macos"})), "mac"), "closed; marked all,mac"},
      {"one of all", released(by_hand(all_platforms), "linux"), "manual all except linux; marked linux"},
      {"all of all", released(by_hand(all_except({"win"})), ""), "closed; marked all"},
  });
}

TEST_CASE("what a release leaves is automatic, and its platform may be called ignored again") {
  auto quarantine = entry({"linux"}, only({"rocm"}));
  quarantine.ignored_on = {"linux", "rocm"};
  CHECK(show_whole(release(quarantine, "rocm", mark, "Fixed")) == "enable rocm: Fixed");
  CHECK(terms(quarantine.listing) == "Old, auto, since yesterday");
  CHECK(show_all(quarantine.ignored_on) == "linux");
}

std::string released_automatically(Quarantine quarantine) {
  const bool done = release_automatically(quarantine, "linux", mark);
  return fmt::format("{}: {}; marked {}", done ? "yes" : "no", show(quarantine.listing), marks(quarantine));
}

TEST_CASE("an automatic release leaves what a person listed") {
  check_rows({
      {"it is automatic", released_automatically(entry({"linux"})), "yes: closed; marked all,linux"},
      {"and manual elsewhere", released_automatically(entry({"linux"}, only({"rocm"}))),
       "yes: manual rocm; marked linux"},
      {"and manual here", released_automatically(entry({"linux"}, all_platforms)),
       "no: automatic linux and manual all; marked none"},
      {"it is not listed here", released_automatically(entry({"rocm"})), "no: automatic rocm; marked none"},
  });
}

std::string expired(const Platforms& automatic, const Platforms& manual) {
  auto quarantine = entry(automatic, ManualListing{.platforms = manual, .until = now});
  const auto decisions = expire(quarantine, mark, now);
  return fmt::format("{} -> {}; marked {}", show_each(decisions, ", ", show_whole), show(quarantine.listing),
                     marks(quarantine));
}

TEST_CASE("a manual listing ends at its until, and the automatic platforms stay") {
  const std::string reason = "It was disabled until 2024-10-04T00:00:00Z";
  const std::string evidence = " [until=2024-10-04T00:00:00Z]";
  check_rows({
      {"all platforms", expired({}, {}), "enable all: " + reason + evidence + " -> closed; marked all"},
      {"of which one is automatic", expired({"linux"}, {}),
       "enable all: " + reason + "; it stays disabled on linux" + evidence + " -> automatic linux; marked all"},
      {"two, of which one is automatic", expired({"linux"}, {"linux", "rocm"}),
       "enable rocm: " + reason + evidence + " -> automatic linux; marked rocm"},
      {"only that one", expired({"linux"}, {"linux"}), "none -> automatic linux; marked none"},
  });
}

std::string kept(const Quarantine& quarantine) {
  ClientList list{.entries = {{quarantine.listing}}};
  drop_expired(list, now);
  return show_each(list.entries, ", ", [](const ClientList::Entry& left) { return show(left.listing); });
}

TEST_CASE("a list that is kept for an outage loses what has expired") {
  check_rows({
      {"it has no end", kept(by_hand(all_platforms)), "manual all"},
      {"it is about to end", kept(by_hand({.until = now + 1ms})), "manual all"},
      {"it ends now", kept(by_hand({.until = now})), "none"},
      {"an automatic platform stays", kept(entry({"linux"}, ManualListing{.until = now})), "automatic linux"},
  });
}

std::string exactly(Quarantine quarantine, const Wanted& wanted) {
  const auto decisions = list_exactly(quarantine, wanted, "Edited", mark, now);
  for (const auto& decision : decisions) REQUIRE(decision.reason == "Edited");
  return show(decisions) + " -> " + show(quarantine.listing);
}

TEST_CASE("an entry is made to cover just what is wanted, with the fewest decisions") {
  check_rows({
      {"it does so already", exactly(entry({"linux"}), only({"linux"})), "none -> automatic linux"},
      {"nothing is wanted", exactly(entry({"linux", "rocm"}), std::nullopt), "enable all -> closed"},
      {"nothing is wanted of a closed one", exactly({}, std::nullopt), "none -> closed"},
      {"it was closed", exactly({}, only({"linux"})), "disable linux -> manual linux"},
      {"one more", exactly(entry({"linux"}), only({"linux", "rocm"})), "widen rocm -> automatic linux and manual rocm"},
      {"one fewer", exactly(entry({"linux", "rocm"}), only({"linux"})), "enable rocm -> automatic linux"},
      {"one for another", exactly(entry({"linux"}), only({"rocm"})), "widen rocm, enable linux -> manual rocm"},
      {"from one to all", exactly(by_hand(only({"linux"})), all_platforms), "widen all -> manual all"},
      {"from one to all but one", exactly(by_hand(only({"linux"})), all_except({"win"})),
       "widen all, enable win -> manual all except win"},
      {"one exception for another", exactly(by_hand(all_except({"win"})), all_except({"mac"})),
       "widen win, enable mac -> manual all except mac"},
      {"from all to one", exactly(by_hand(all_platforms), only({"linux"})), "disable linux -> manual linux"},
      {"and an automatic one goes too", exactly(entry({"rocm"}, all_platforms), only({"linux"})),
       "disable linux, enable rocm -> manual linux"},
  });
}

TEST_CASE("an entry that is made to cover more keeps its terms") {
  auto quarantine = by_hand({.platforms = {"linux"}, .until = now});
  quarantine.listing.origin = Origin::imported;
  list_exactly(quarantine, only({"linux", "rocm"}), "Edited", mark, now);
  CHECK(terms(quarantine.listing) == "Old, import, since yesterday, until 2024-10-04T00:00:00Z");
}

// An issue's text that said "linux, rocm" is edited.
struct Edit {
  Wanted listed = only({"linux", "rocm"});
  Wanted before = only({"linux", "rocm"});
  Wanted after;
  bool may_gain = true;
  bool may_lose = true;
};

std::string edited(const Edit& edit) {
  return show(after_edit({.manual = edit.listed}, edit.before, edit.after, edit.may_gain, edit.may_lose));
}

TEST_CASE("an edit changes only the platforms that it adds to the text or takes from it") {
  const auto swapped = only({"linux", "win"});
  check_rows({
      {"one goes and one comes", edited({.after = swapped}), "linux,win"},
      {"none may come", edited({.after = swapped, .may_gain = false}), "linux"},
      {"none may go", edited({.after = swapped, .may_lose = false}), "linux,rocm,win"},
      {"one was listed since the text was written",
       edited({.listed = only({"linux", "rocm", "xpu"}), .after = swapped}), "linux,win,xpu"},
      {"one was released since", edited({.listed = only({"rocm"}), .after = swapped}), "win"},
      {"and the other goes now", edited({.listed = only({"rocm"}), .after = only({"linux"})}), "none"},
      {"it now says all", edited({.after = all_platforms}), "all"},
      {"which leaves out one that was released", edited({.listed = only({"rocm"}), .after = all_platforms}),
       "all except linux"},
      {"it said all", edited({.listed = all_platforms, .before = all_platforms, .after = swapped}), "linux,win"},
      {"it did not name the test", edited({.before = std::nullopt, .after = swapped}), "linux,rocm,win"},
      {"it no longer names the test", edited({.after = std::nullopt}), "none"},
      {"but nothing may go", edited({.after = std::nullopt, .may_lose = false}), "linux,rocm"},
  });
}

}  // namespace
}  // namespace deflake::tables::life_cycle_test
