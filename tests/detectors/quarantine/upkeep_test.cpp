#include "detectors/quarantine/upkeep.hpp"

#include <chrono>
#include <string_view>
#include <vector>

#include "detectors/quarantine/life_cycle.hpp"
#include "tests/support/catch.hpp"

namespace deflake::detectors::upkeep_test {

using namespace std::chrono_literals;

const TimePoint now{std::chrono::days{20'000}};
const AlwaysDisabled slow{.tests = {.suite = "Slow"}, .platforms = {"linux"}};

TEST_CASE("the list follows the settings of the server that started last") {
  Project project{.settings_since = now};
  CHECK_FALSE(has_newer_settings(project, now));
  project.settings.always_disable = {slow};
  CHECK(has_newer_settings(project, now));
  note_settings_followed(project);
  CHECK_FALSE(has_newer_settings(project, now));

  project.settings.always_disable[0].reason = "changed";
  CHECK(has_newer_settings(project, now));
  project.settings_since = now - 1ms;
  CHECK_FALSE(has_newer_settings(project, now - 1h));
  CHECK(has_newer_settings(project, now - 1h - 1ms));  // The other server's clock was wrong.
}

TEST_CASE("the settings close what they protect, and what they no longer list") {
  struct Row {
    Quarantine entry;
    Settings settings;
    std::string_view expected;
  };
  const Quarantine flaky{.listing = {.test = {.name = "login"}, .automatic = {"linux"}}};
  Quarantine listed{.listing = {.match = Match::pattern, .test = {{}, "Slow", "*", "*"}}};
  CHECK(list_by_settings(listed, slow, now, {}).at(0).reason == "Disabled by the project's settings");
  for (auto row : std::vector<Row>{
           {flaky, {}, "stays"},
           {flaky, {.never_disable = {{.name = "log*"}}}, "The project's settings say never to disable it"},
           {listed, {.never_disable = {{.suite = "Slow"}}, .always_disable = {slow}}, "stays"},
           {listed, {.always_disable = {{slow.tests, {"mac"}}}}, "The project's settings no longer disable it"},
           {listed, {}, "The project's settings no longer disable it"}}) {
    const auto closing = close_by_settings(row.entry, {}, row.settings);
    CHECK((closing ? closing->at(0).reason : "stays") == row.expected);
    CHECK(row.entry.listing.is_open() == !closing);
  }
}

TEST_CASE("an absent test's entry closes, and one that was only held goes without a word") {
  Quarantine listed{.listing = {.automatic = {"linux"}}};
  CHECK(close_as_absent(listed, {}, {}).at(0).reason == "It has not appeared in any run for 30 days with runs");
  Quarantine held{.held = {{"linux", {}}}};
  CHECK(close_as_absent(held, {}, {}).empty());
  CHECK(held.held.empty());
}

TEST_CASE("what a person disabled on a platform is present in its runs that skip") {
  const std::vector<Listing> listings{{.test = {3_test}, .manual = ManualListing{}},
                                      {.test = {1_test}, .manual = ManualListing{{"linux"}}},
                                      {.test = {2_test}, .manual = ManualListing{{"mac"}}},
                                      {.test = {4_test}, .automatic = {"linux"}}};
  CHECK(skipped_by_hand(listings, "linux") == TestSet{1_test, 3_test});
}

TEST_CASE("a person can enable what is listed there, unless the settings list it") {
  struct Row {
    Quarantine entry;
    const char* platform;
    std::string_view expected;
  };
  const Listing on_linux{.id = 1_entry, .automatic = {"linux"}};
  for (const auto& row :
       std::vector<Row>{{{on_linux}, "", ""},
                        {{on_linux}, "linux", ""},
                        {{on_linux}, "mac", "Quarantine 1 does not cover the platform 'mac': it covers linux"},
                        {{{.id = 1_entry, .manual = ManualListing{{}, {"mac"}}}},
                         "mac",
                         "Quarantine 1 does not cover the platform 'mac': it covers all platforms but mac"},
                        {{{1_entry}}, "", "Quarantine 1 is not on the list: it is already closed"},
                        {{.listing = {1_entry}, .held = {{"linux", {}}}},
                         "",
                         "Quarantine 1 is not on the list: it is waiting for approval"},
                        {{.listing = on_linux, .from_settings = true},
                         "",
                         "Quarantine 1 comes from the setting 'always_disable'. Change it there"}}) {
    const auto allowed = check_can_enable(row.entry, row.platform);
    CHECK((allowed ? "" : allowed.error().detail) == row.expected);
  }
}

}  // namespace deflake::detectors::upkeep_test
