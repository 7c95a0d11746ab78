#include "model/quarantine/listing.hpp"

#include <optional>
#include <string>

#include "tests/support/facts.hpp"

namespace deflake::tables::listing_test {
namespace {

TEST_CASE("a manual listing covers the platforms that it names, or all but its exceptions") {
  check_rows<bool>({
      {"it names none", all_platforms.covers("linux"), true},
      {"one that it names", only({"linux"}).covers("linux"), true},
      {"another", only({"linux"}).covers("rocm"), false},
      {"its other spelling", only({"mac"}).covers("macos"), true},
      {"an exception", all_except({"win"}).covers("win"), false},
      {"in its other spelling", all_except({"win"}).covers("windows"), false},
      {"no exception", all_except({"win"}).covers("linux"), true},
  });
}

TEST_CASE("a listing covers its automatic platforms and its manual ones") {
  const Listing both{.manual = only({"rocm"}), .automatic = {"macos"}};
  check_rows<bool>({
      {"an automatic one", both.covers("macos"), true},
      {"which has one spelling", both.covers("mac"), false},
      {"a manual one", both.covers("rocm"), true},
      {"neither", both.covers("linux"), false},
      {"an automatic one beats an exception",
       Listing{.manual = all_except({"win"}), .automatic = {"win"}}.covers("win"), true},
      {"a closed listing covers none", Listing{}.covers("linux"), false},
  });
}

// The scope is made of platforms() and except_platforms(), where is_open().
std::string scope(const Platforms& automatic, const std::optional<ManualListing>& manual = std::nullopt) {
  return show(Listing{.manual = manual, .automatic = automatic}.scope());
}

TEST_CASE("a listing's scope joins its two parts") {
  check_rows({
      {"it is closed", scope({}), "none"},
      {"only automatic", scope({"linux"}), "linux"},
      {"only manual", scope({}, only({"rocm"})), "rocm"},
      {"both", scope({"linux"}, only({"rocm"})), "linux,rocm"},
      {"all takes in the automatic", scope({"linux"}, all_platforms), "all"},
      {"an automatic platform is no exception", scope({"linux"}, all_except({"linux", "win"})), "all except win"},
      {"unless it is spelled the other way", scope({"windows"}, all_except({"win"})), "all except win"},
  });
}

TEST_CASE("a listing matches by id, by globs, or as PyTorch does") {
  const Listing exact{.test = {1_test, "Cart", "test_pay"}};
  const Listing globs{.match = Match::pattern, .test = {{}, "C*", "test_?[1]", "*.py"}};
  const Listing pytorch{.match = Match::pytorch, .test = {{}, "__main__.TestOps", "test_add"}};
  check_rows<bool>({
      {"its own test, under any name", exact.matches({1_test, "Till", "test_open"}), true},
      {"another of that name", exact.matches({2_test, "Cart", "test_pay"}), false},
      {"all three globs, in which brackets are plain", globs.matches({2_test, "Cart", "test_a[1]", "a.py"}), true},
      {"not the suite", globs.matches("Till", "test_a[1]", "a.py"), false},
      {"not the name", globs.matches("Cart", "test_ab[1]", "a.py"), false},
      {"not the file", globs.matches("Cart", "test_a[1]", "a.js"), false},
      {"its pattern is those globs", globs.pattern() == TestPattern{"C*", "test_?[1]", "*.py"}, true},
      {"a device's copy of a PyTorch test", pytorch.matches({2_test, "TestOpsCUDA", "test_add_cuda_int8"}), true},
      {"another PyTorch test", pytorch.matches({2_test, "TestOps", "test_addmm"}), false},
  });
}

TEST_CASE("a fix names an entry by its issue, or without one by its id") {
  const Listing with_issue{.id = 7_entry, .issue = 12};
  check_rows<bool>({
      {"its issue, among others", with_issue.is_fixed_by({3, 12}), true},
      {"its id", with_issue.is_fixed_by({7}), false},
      {"the id of one without an issue", Listing{.id = 7_entry}.is_fixed_by({7}), true},
      {"no fix", with_issue.is_fixed_by({}), false},
  });
}

}  // namespace
}  // namespace deflake::tables::listing_test
