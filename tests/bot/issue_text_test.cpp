#include "bot/issue_text.hpp"

#include <map>
#include <random>
#include <string>
#include <vector>

#include "bot/wording.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "tests/support/catch.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

const std::map<std::string, std::string> known{
    {"linux", "linux"}, {"rocm", "rocm"}, {"all", "all"}, {"a `b` @c", "a `b` @c"}};

std::string random_name(std::mt19937& random) {
  static const std::vector<std::string> pieces{"test_a", " ",        "(",        ")",   ":",  "/",
                                               "@",      "#1",       "`",        "\n",  "\"", "\\",
                                               "é",      "\xC2\xA0", "MULTIPLE", "~~~", ",",  std::string(90, 'x')};
  std::string name;
  for (auto count = random() % 7; count > 0; --count) name += pieces[random() % pieces.size()];
  return name;
}

ManualListing random_scope(std::mt19937& random) {
  ManualListing scope;
  auto& named = random() % 2 == 0 ? scope.platforms : scope.except;
  for (const auto& [word, platform] : known) {
    if (random() % 3 == 0) named.insert(platform);
  }
  return scope;
}

TEST_CASE("whatever is written reads back, also over an earlier text") {
  std::mt19937 random{1};
  for (int round = 0; round < 500; ++round) {
    IssueText text{"", "Words.\n\n````\n```\nPlatforms: rocm\n````\n"};
    for (int change = 0; change < 3; ++change) {
      Claim claim;
      for (auto count = 1 + random() % 4 / 3; count > 0; --count)
        claim.tests[{random_name(random), random_name(random)}] = random_scope(random);
      text = write_issue(text, claim);
      CAPTURE(text.title, text.body);
      const auto reading = read_issue(text.title, text.body, known);
      REQUIRE((reading.claim == claim && reading.mistakes.empty()));
      REQUIRE((text.title.size() < 256 && text.title.find_first_of("@#\n") == text.title.npos &&
               contains(text.body, "Words.")));
    }
  }
}

TEST_CASE("a Platforms line reads as people write it, and a slip never means all") {
  const auto [body, expected] = GENERATE(table<std::string, std::string>({
      {"", "all"},
      {"Platforms:", "all"},
      {"  platforms: ROCm ,linux\r\n", "linux, rocm"},
      {"**Platform:** rocm", "rocm"},
      {"Platforms: rocm\nPlatforms: linux", "linux, rocm"},
      {"Platforms: rocm, rcom", "rocm"},
      {"Platforms: rcom", "none"},
      {"Platforms: linux rocm", "none"},
      {"Platforms: ,", "none"},
      {"Platforms:\n- rocm", "none"},
      {"Platforms: rocm\n> Platforms: linux\n- Platform: linux", "rocm"},
      {"Platforms: all except rcom", "none"},
  }));
  CAPTURE(body);
  const auto tests = read_issue("DISABLED  test_a  (__main__.A) ", body, known).claim.value().tests;
  CHECK((tests.empty() ? "none" : platforms_text(tests.at({"test_a", "A"}))) == expected);
}

TEST_CASE("an edit moves only the platforms that it names") {
  std::mt19937 random{2};
  for (int round = 0; round < 2000; ++round) {
    Quarantine quarantine{.listing = {.manual = random_scope(random)}};
    if (random() % 2 == 0) quarantine.listing.automatic = {"rocm"};
    const auto was = quarantine.listing;
    const auto before = random_scope(random);
    const auto after = random_scope(random);
    detectors::list_exactly(quarantine, detectors::after_edit(was, before, after, true, true), "", {}, {});
    for (const std::string platform : {"linux", "rocm", "all", "other"}) {
      const bool moved = before.covers(platform) != after.covers(platform);
      REQUIRE(quarantine.listing.covers(platform) == (moved ? after.covers(platform) : was.covers(platform)));
    }
  }
}

TEST_CASE("a sentence that could mention or refer goes in code") {
  CHECK(prose("Flaky in 2 runs on linux: 2 failures") == "Flaky in 2 runs on linux: 2 failures.");
  for (const auto* sentence : {"ask @ada", "fixes #1", "see GH-1", "a\nb", "Platforms: all", "<b>"})
    CHECK(prose(sentence).starts_with('`'));
  CHECK(prose("`x` @ada") == "`` `x` @ada ``");
}

}  // namespace

}  // namespace deflake::bot
