#include "detectors/quarantine/holding.hpp"

#include <cstdint>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::holding_test {
namespace {

using namespace detectors;

const Decision disable{Action::disable, "linux", "Flaky", {{"flakes", std::int64_t{2}}}};
const Hold waiting{HoldCause::burst, "Flaky", {{"flakes", std::int64_t{2}}}};
const Settings advisory{.advisory = true};

// Why the disable on linux is held, after so many other new quarantines within the hour.
std::string hold(std::int64_t recent, Quarantine quarantine = {}, const Settings& settings = defaults) {
  const auto held = hold_if_needed(quarantine, disable, recent, now, settings);
  REQUIRE(quarantine.held.contains("linux") == held.has_value());
  return held ? std::string{name_of(quarantine.held.at("linux").cause)} : "not held";
}

TEST_CASE("an automatic listing is held in a burst, and in advisory mode") {
  const Quarantine listed{.listing = {.automatic = {"rocm"}}};
  check_rows({
      {"it is the 50th in an hour", hold(49), "not held"},
      {"it is the 51st", hold(50), "burst"},
      {"it only widens an entry", hold(50, listed), "not held"},
      {"another of its platforms is held", hold(0, {.held = {{"rocm", waiting}}}), "burst"},
      {"advisory mode holds the first", hold(0, {}, advisory), "advisory"},
      {"and one that widens", hold(0, listed, advisory), "advisory"},
      {"and comes before a burst", hold(50, {}, advisory), "advisory"},
  });
}

TEST_CASE("a hold says why, and keeps the decision for later") {
  Quarantine quarantine;
  CHECK(show_whole(hold_if_needed(quarantine, disable, 0, now, advisory).value()) ==
        "held linux: Flaky. The project is in advisory mode, so this is only a proposal [flakes=2 why=advisory]");
  CHECK(show_whole(hold_if_needed(quarantine, disable, 70, now, defaults).value()) ==
        "held linux: Flaky. It waits for a person, as it came after 50 new quarantines within 60 minutes "
        "[flakes=2 why=burst]");
  CHECK(format_time(quarantine.held.at("linux").since) == "2024-10-04T00:00:00Z");
  CHECK(show_whole(approve(quarantine, now).at(0)) == "disable linux: Flaky [flakes=2]");
}

std::string approved(Quarantine quarantine) {
  const auto decisions = approve(quarantine, now);
  REQUIRE(quarantine.held.empty());
  return show(decisions) + " -> " + show(quarantine.listing);
}

TEST_CASE("approval lists each held platform") {
  check_rows({
      {"nothing is held", approved({}), "none -> closed"},
      {"one platform", approved({.held = {{"linux", waiting}}}), "disable linux -> automatic linux"},
      {"the second widens", approved({.held = {{"linux", waiting}, {"rocm", waiting}}}),
       "disable linux, widen rocm -> automatic linux,rocm"},
      {"it was released before", approved({.releases = {{"", {}}}, .held = {{"linux", waiting}}}),
       "reopen linux -> automatic linux"},
      {"it is listed by now", approved({.listing = {.automatic = {"linux"}}, .held = {{"linux", waiting}}}),
       "none -> automatic linux"},
  });
}

std::string rejected(Quarantine quarantine, const std::string& reason = "") {
  const auto decisions = reject(quarantine, {5_commit, now}, reason);
  REQUIRE(quarantine.held.empty());
  return show_each(decisions, ", ", [&](const Decision& decision) {
    return fmt::format("{} up to commit {}: {}", show(decision),
                       quarantine.rejections.at(decision.platform).last_commit, decision.reason);
  });
}

TEST_CASE("rejection ends each hold, and marks the commits that it covers") {
  check_rows({
      {"nothing is held", rejected({}), "none"},
      {"without a reason", rejected({.held = {{"linux", waiting}}}), "reject linux up to commit 5: Rejected by hand"},
      {"two platforms", rejected({.held = {{"linux", waiting}, {"rocm", waiting}}}, "Bad disk"),
       "reject linux up to commit 5: Bad disk, reject rocm up to commit 5: Bad disk"},
  });
}

}  // namespace
}  // namespace deflake::tables::holding_test
