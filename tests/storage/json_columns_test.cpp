#include "storage/json_columns.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include "model/quarantine/quarantine.hpp"
#include "model/runs/counts.hpp"
#include "model/runs/mismatch.hpp"
#include "tests/support/catch.hpp"

namespace deflake::storage::json_columns_test {

// These are the bytes that every release so far has stored.
template <class T>
void check_stored(const T& value, const std::string& text) {
  CHECK(to_json_column(value) == text);
  T read;
  from_json_column(text, read);
  CHECK(to_json_column(read) == text);
}

TEST_CASE("the stored names stay as they are") {
  const TimePoint time{Duration{5}};
  const Listing listing{1_entry,
                        Match::pattern,
                        {2_test, "s", "n", "f", "x"},
                        Origin::imported,
                        ManualListing{{"a"}, {"b"}, time},
                        {"c"},
                        7,
                        "u",
                        "r",
                        time};
  const std::string listing_text =
      R"({"earned":["c"],"id":1,"issue":7,"issue_url":"u","manual":{"except":["b"],"platforms":["a"],"until":5},)"
      R"("match":"pattern","origin":"import","reason":"r","since":5,"test":{"file":"f","id":2,"name":"n","selector":"x","suite":"s"}})";
  check_stored(listing, listing_text);
  CHECK(contains(listing_text, stored_issue(7)));
  check_stored(Listing{}, R"({"earned":[],"id":0,"match":"exact","origin":"auto","reason":"","since":0,)"
                          R"("test":{"file":"","id":0,"name":"","selector":"","suite":""}})");
  check_stored(
      Quarantine{listing,
                 {9_signature},
                 {{"", {3_commit, time}}},
                 {},
                 {{"d", {HoldCause::advisory, "h", {}, time}}},
                 {"e"},
                 true,
                 "i"},
      R"({"from_settings":true,"held":{"d":{"cause":"advisory","evidence":{},"reason":"h","since":5}},"ignored_on":["e"],)"
      R"("imported_as":"i","listing":)" +
          listing_text + R"(,"rejections":{},"releases":{"":{"last_commit":3,"time":5}},"signatures":[9]})");
  check_stored(Mismatch{0.5, 1.5, 2.5, 3.5, true},
               R"({"absolute":0.5,"allowed_absolute":2.5,"allowed_relative":3.5,"non_finite":true,"relative":1.5})");
  check_stored(Mismatch{}, R"({"non_finite":false})");
  check_stored(std::vector<FileTotals>{{"f", {1, 2, 3}, 1}},
               R"([{"counts":{"failed":2,"passed":1,"skipped":3},"errors":1,"file":"f"}])");
  check_stored(
      Evidence{
          {"a", 1}, {"b", 0.5}, {"c", "t"}, {"d", std::vector<std::int64_t>{1}}, {"e", std::vector<std::string>{"t"}}},
      R"({"a":1,"b":0.5,"c":"t","d":[1],"e":["t"]})");
}

}  // namespace deflake::storage::json_columns_test
