#include "insights/search.hpp"

#include <fmt/core.h>

#include "tests/support/catch.hpp"

namespace deflake::insights::search_test {

TEST_CASE("a line of a runner's log finds its test exactly") {
  const Test python{.suite = "tests.test_cart.TestCart", .name = "test_pay[eur - 1.5]"};
  const Test plain{.suite = "tests.test_cart", .name = "test_pay"};
  const Test go{.suite = "example.com/shop/cart", .name = "TestPay/in_euros"};
  const Test cpp{.suite = "All/Cart", .name = "Pays/0"};
  const Test java{.suite = "com.shop.CartTest", .name = "paysTwice"};
  const Test node{.suite = "src/cart.test.js", .name = "cart pays twice"};
  const Test rust{.suite = "shop", .name = "cart::tests::pays"};
  for (const auto& [line, test] : std::vector<std::pair<std::string, Test>>{
           {"tests/test_cart.py::test_pay", plain},
           {"/home/runner/work/shop/tests/test_cart.py::test_pay", plain},
           {R"(tests\test_cart.py::test_pay)", plain},
           {"FAILED tests/test_cart.py::TestCart::test_pay[eur - 1.5] - AssertionError: 1 != 2", python},
           {"2025-03-01T10:00:00.1234567Z [gw1] [ 50%] \x1b[31mFAILED\x1b[0m tests/test_cart.py::test_pay ", plain},
           {"tests/test_cart.py::test_pay FAILED   [ 50%]", plain},
           {"________ test_pay ________", plain},
           {"FAIL: test_pay (tests.test_cart.test_pay)", plain},
           {"`TEST_PAY`", plain},
           {"    --- FAIL: TestPay/in_euros (0.02s)", go},
           {"[  FAILED  ] All/Cart.Pays/0, where GetParam() = 3 (12 ms)", cpp},
           {"[ERROR] com.shop.CartTest.paysTwice -- Time elapsed: 0.01 s <<< FAILURE!", java},
           {"[ERROR]   CartTest.paysTwice:42 expected:<1> but was:<2>", java},
           {"com.shop.CartTest#paysTwice", java},
           {"CartTest > paysTwice() FAILED", java},
           {"  ● cart › pays twice", node},
           {" FAIL  src/cart.test.js > cart > pays twice", node},
           {"test cart::tests::pays ... FAILED", rust},
           {"ПРОВЕРКА_ÉTÉ", {.name = "проверка_été"}},
           {"FAILED - assert", {.name = "FAILED - assert"}}}) {
    CAPTURE(line);
    const Search search{line};
    CHECK(search.closeness_of(test) == Closeness::exact);
    CHECK(contains(to_lower(fmt::format("{} {}", test.suite, test.name)), search.sieve()));
  }
}

TEST_CASE("a search prefers a name's beginning to its middle, and that to loose words") {
  const Test test{.suite = "Cart", .name = "test_pay_later", .file = "shop/till.py"};
  CHECK(Search{"test_pay"}.closeness_of(test) == Closeness::beginning);
  CHECK(Search{"LATER"}.closeness_of(test) == Closeness::part);
  CHECK(Search{"shop/till.py"}.closeness_of(test) == Closeness::part);
  CHECK(Search{"till PAY cart"}.closeness_of(test) == Closeness::words);
  CHECK(Search{" "}.finds(test));
  CHECK_FALSE(Search{"cart refund"}.finds(test));
  CHECK_FALSE(Search{"other/test_shelf.py::test_pay_later"}.finds(test));
}

TEST_CASE("a search reads a number or the start of a hash") {
  for (const auto* text : {"123", "#123", "PR #123", "!123", "https://forge.example/o/r/pull/123/files"})
    CHECK(Search{text}.number() == 123);
  CHECK_FALSE(Search{"test_123"}.number());
  CHECK(Search{" ABCDEF1 "}.hash() == "abcdef1");
  CHECK(Search{"abc"}.hash().empty());
}

}  // namespace deflake::insights::search_test
