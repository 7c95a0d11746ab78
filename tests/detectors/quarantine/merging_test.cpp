#include "detectors/quarantine/merging.hpp"

#include <optional>
#include <string_view>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors::merging_test {

TEST_CASE("a merge may not disable a protected test, or lose what a person asked for") {
  struct Row {
    Listing from;
    Listing into;
    const char* name;
    std::string_view expected;
  };
  const Listing automatic{.automatic = {"linux"}};
  const Listing everywhere{.manual = ManualListing{}};
  for (const auto& row :
       std::vector<Row>{{automatic, everywhere, "new", ""},
                        {everywhere, everywhere, "new", ""},
                        {everywhere,
                         {.manual = ManualListing{{"mac"}}},
                         "new",
                         "Both tests are disabled by hand, in different ways. Enable one of them first"},
                        {{}, {}, "protected", ""},
                        {automatic,
                         {},
                         "protected",
                         "'protected' matches the project's setting 'never_disable'. Enable 'old' first"}}) {
    const auto allowed = check_entries_merge({.name = "old"}, row.from, {.name = row.name}, row.into,
                                             {.never_disable = {{.name = "protected"}}});
    CHECK((allowed ? "" : allowed.error().detail) == row.expected);
  }
}

TEST_CASE("the successor's entry gains what the old one had, which closes") {
  const Quarantine old{.listing = {.automatic = {"linux"}, .issue = 7, .reason = "old"},
                       .signatures = {1_signature},
                       .held = {{"mac", {}}, {"rocm", {}}}};
  auto from = old;
  Quarantine open{.listing = {.id = 2_entry, .automatic = {"mac"}, .issue = 8, .reason = "own"}};
  CHECK(fold_entry(from, open, {}).at(0).reason == "Entry 2 takes its place");
  CHECK((!from.listing.is_open() && from.held.empty()));
  CHECK(open.listing.automatic == Platforms{"linux", "mac"});
  CHECK((open.listing.issue == 8 && open.listing.reason == "own" && open.signatures == old.signatures));
  CHECK((open.held.size() == 1 && open.held.contains("rocm")));

  Quarantine closed;
  fold_entry(from = old, closed, {});
  CHECK((closed.listing.issue == 7 && closed.listing.reason == "old"));
  CHECK(fold_entry(from, closed, {}).empty());
}

TEST_CASE("the successor keeps its own totals, and learns the old test's signatures") {
  const TrackRecord earlier{.subject = 1_test, .signatures = {1_signature}, .passes = 9};
  const auto both = inherit_record(earlier, TrackRecord{.signatures = {2_signature}, .passes = 3}, 2_test);
  CHECK((both.passes == 3 && both.signatures.size() == 2));
  const auto only = inherit_record(earlier, std::nullopt, 2_test);
  CHECK((only.passes == 9 && only.subject == Tracked{2_test}));
}

TEST_CASE("a flake under the new name does not make the old name's rate unknown") {
  const TrackRecord earlier{
      .fails_alone = true, .first_tries = 100, .failed_first_tries = 30, .span = 90, .passes = 10};
  const TrackRecord own{.first_tries = 1, .failed_first_tries = 1, .span = 1, .last_failure = TimePoint{Duration{1}}};
  const auto both = inherit_record(earlier, own, 2_test);
  CHECK((both.failed_first_tries == 31 && both.span == 101 && both.first_tries == 101));
  CHECK((both.passes == 0 && both.fails_alone));
}

}  // namespace deflake::detectors::merging_test
