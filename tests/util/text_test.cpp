#include "util/text.hpp"

#include <array>

#include "tests/support/catch.hpp"

namespace deflake {
namespace {

TEST_CASE("text is cut between characters, and within its limit") {
  std::string text;
  for (int count = 0; count < 20; ++count) text += "aé€😀";
  for (std::size_t limit = 10; limit < text.size(); ++limit) {
    for (const auto& cut : {shorten(text, limit), keep_ends(text, limit)}) {
      CHECK(is_valid_utf8(cut));
      CHECK(cut.size() <= limit);
    }
  }
  CHECK(keep_ends("head " + std::string(100, '-') + " tail", 17) == "head \n[…]\n tail");
}

TEST_CASE("only ASCII has white space and letter case") {
  CHECK(trim(" \t\r\n\v\fa b\u00A0 ") == "a b\u00A0");
  CHECK(to_lower("ÉIz") == "Éiz");
  CHECK(equals_ignoring_case("Content-Type", "content-TYPE"));
  CHECK_FALSE(equals_ignoring_case("É", "é"));
}

TEST_CASE("splitting and join_present leave out empty pieces, and join keeps them") {
  CHECK(join(split(" a, ,b c;;d,", ",;"), "|") == "a|b c|d");
  CHECK(split("", ",").empty());
  CHECK(join(std::array{"", "a", ""}, "|") == "|a|");
  CHECK(join_present({"", "a", "", "b"}, "|") == "a|b");
  CHECK(replace_all("aaaaa", "aa", "a") == "aaa");
}

TEST_CASE("quoted text cannot break a log line or a JSON answer") {
  CHECK(quote("a\nb\x1b[0m") == "'a b [0m'");
  CHECK(quote("caf\xE9") == "'caf?'");
}

TEST_CASE("only * and ? are special in a glob") {
  CHECK(matches_glob("test_*[cpu-?]", "test_add[cpu-1]"));
  CHECK(matches_glob("*", ""));
  CHECK(matches_glob("a*b*c", "abbbcbc"));
  CHECK_FALSE(matches_glob("test_[ab]", "test_a"));
  CHECK_FALSE(matches_glob("test_pass", "test_pass_more"));
}

TEST_CASE("a slip is told from another word") {
  constexpr auto known = std::to_array<std::string_view>({"pr", "platform", "base"});
  CHECK(likely_meant("platfrom", known) == "platform");
  CHECK(likely_meant("PR", known) == "pr");
  CHECK_FALSE(likely_meant("id", known));
  CHECK_FALSE(likely_meant("date", known));
}

}  // namespace
}  // namespace deflake
