#include "client/claims.hpp"

#include <vector>

#include "tests/support/facts.hpp"

namespace deflake::tables::claims_test {
namespace {

using namespace client;

std::string claimed(const std::string& text) { return fixes_in(std::vector{text}, "git@git.test:Acme/Shop.git"); }

TEST_CASE("a change claims only what it says itself, of this repository") {
  check_rows({
      {"the words", claimed("fixes #12, Closes: #7; see #9, prefix #3"), "12,7"},
      {"this repository by name", claimed("Resolves acme/shop#4"), "4"},
      {"and by address", claimed("Fixes https://git.test/acme/shop/issues/5"), "5"},
      {"as GitLab has it", claimed("Fixes https://git.test/acme/shop/-/issues/5"), "5"},
      {"another", claimed("Fixes acme/shops#4, fixes https://git.test/other/shop/issues/5"), ""},
      {"a comment", claimed("<!--\nFixes #1\n-->Fixes #2 <!-- fixes #3"), "2"},
      {"a placeholder", claimed("Fixes <!-- number --> #1"), ""},
      {"fences", claimed("```sh\r\nFixes #1\r\n```\r\nFixes #2\n~~~\nFixes #3\n~~~\n```\nFixes #4"), "2"},
      {"a fence in a longer one", claimed("````\n```\nFixes #1\n```\n````\nFixes #2"), "2"},
      {"a comment's start in code", claimed("Write `<!--` or `fixes #1`. Fixes #2"), "2"},
      {"a quote", claimed("> Fixes #1\n\nFixes #2"), "2"},
      {"a revert", claimed("Revert \"Fix #1\""), ""},
      {"a key of Jira", claimed("Fixes SHOP-12, and closes https://x.test/browse/MAIL-3"), "MAIL-3,SHOP-12"},
      {"no key in lower case", claimed("fixes utf-8"), ""},
      {"each text by itself", fixes_in(std::vector<std::string>{"<!-- title", "Fixes #2"}, ""), "2"},
  });
}

TEST_CASE("a commit's message names the pull request that it merges") {
  CHECK(merged_pr_in("Merge pull request #5 from a/b") == "5");
  CHECK(merged_pr_in("Wait longer (#6)\n\nReverts (#2)") == "6");
  CHECK(merged_pr_in("Wait longer\n\nAs in (#2)").empty());
}

}  // namespace
}  // namespace deflake::tables::claims_test
