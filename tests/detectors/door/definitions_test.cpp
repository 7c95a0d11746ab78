#include "detectors/door/definitions.hpp"

#include "tests/support/catch.hpp"

namespace deflake::detectors {
namespace {

// The body of the test's definition, or "nowhere".
std::string body_of(const Test& test, const std::string& path, std::string_view text) {
  const auto outline = outline_of(path, text);
  const auto* const definition = may_stand_in(test, path) ? locate(test, outline).definition : nullptr;
  return definition == nullptr ? "nowhere" : replace_all(definition->body, "\n", "|");
}

}  // namespace

TEST_CASE("a Python test has its decorators and its strings, and not its neighbours") {
  constexpr auto source = R"(import pytest
class TestCart:
    @pytest.mark.parametrize(
        "n", [1, 2],
    )
    async def test_pay(
        self, n
    ):
        text = """
at the margin
"""
# a remark
        assert n

    def test_pay_twice(self): pass
class TestGift(TestCart):
    def test_pay_twice(self): return 2
def test_alone(): return 3
)";
  const auto body = [&](const char* suite, const char* name, const char* file = "tests/test_cart.py") {
    return body_of({{}, suite, name, file}, "tests/test_cart.py", source);
  };
  const auto pay = body("tests.test_cart.TestCart", "test_pay[1]");
  CHECK(pay.starts_with("@pytest.mark.parametrize(|"));
  CHECK(contains(pay, "at the margin|\"\"\"|# a remark|assert n|"));
  CHECK(!contains(pay, "twice"));
  CHECK(body("tests.test_cart.TestGift", "test_pay[2]") == pay);
  CHECK(body("tests.test_cart.TestGift", "test_pay_twice") == "def(self): return 2|0");
  CHECK(body("tests.test_cart", "test_alone", "") == "def(): return 3|0");
  CHECK(body("tests.test_user", "test_alone", "") == "nowhere");
  CHECK(body("tests.test_cart", "test_alone", "test_cart.py") == "nowhere");
}

TEST_CASE("line endings, a byte order mark and the width of indentation are no part of a body") {
  const Test test{{}, "a", "test_a", "a.py"};
  CHECK(body_of(test, "a.py",
                "\xEF\xBB\xBF"
                "def test_a():\r\n\r\n\tpass  \r\n") == body_of(test, "a.py", "def test_a():\n  pass"));
  CHECK(body_of(test, "a.py", "def test_a():\n if x:\n  a()\n  b()") !=
        body_of(test, "a.py", "def test_a():\n if x:\n  a()\n b()"));
}

TEST_CASE("a test is found in each language by the name that its runner gives it") {
  struct Case {
    Test test;
    const char* path;
    const char* source;
    const char* body;
  };
  constexpr auto go = "func TestA(t *T) {\n\tx := `\n}\n`\n}\nfunc TestAB(t *T) {\n}\n";
  constexpr auto java = "class CartTest {\n  @Test\n  void pays() {\n    a();\n  }\n  @Test void ships() {}\n}";
  constexpr auto rust = "#[test]\nfn pays() {}\nmod gift {\n    #[test]\n    fn pays() {\n        a();\n    }\n}";
  constexpr auto cpp = "TEST(Cart, Pays)\n{\n#if A\n  a();\n#endif\n}\nTEST_P(Gift, Pays) { b(); }";
  constexpr auto js = R"(describe('cart', () => {
  it("doesn't pay", () => {
    a()
  })
  test.each([1, 2])('adds %i', (n) => b(n))
})
it('doesn\'t pay', c))";
  for (const auto& row :
       std::vector<Case>{{{{}, "shop/cart", "TestA/sub"}, "cart/a_test.go", go, "func(t *T) {|x := `|}|`|}|"},
                         {{{}, "shop/user", "TestA"}, "cart/a_test.go", go, "nowhere"},
                         {{{}, "shop.CartTest", "pays(int)[1]"}, "t/CartTest.java", java, "@Test|void() {|a();|}|"},
                         {{{}, "shop.GiftTest", "pays()"}, "t/CartTest.java", java, "nowhere"},
                         {{{}, "shop::cart", "gift::pays"}, "tests/cart.rs", rust, "#[test]|fn() {|a();|}|"},
                         {{{}, "shop::cart", "pays"}, "tests/cart.rs", rust, "#[test]|fn() {}|"},
                         {{{}, "Cart", "Pays", "/src/t/a.cc"}, "t/a.cc", cpp, "TEST()|{|#if A|a();|#endif|}|"},
                         {{{}, "All/Gift", "Pays/0", "../t/a.cc"}, "t/a.cc", cpp, "TEST_P() { b(); }|"},
                         {{{}, "", "Gift.Pays"}, "t/a.cc", cpp, "TEST_P() { b(); }|"},
                         {{{}, "", "cart doesn't pay", "a.test.ts"}, "a.test.ts", js, "it(, () => {|a()|})|"},
                         {{{}, "", "doesn't pay", "a.test.ts"}, "a.test.ts", js, "it(, c)|"},
                         {{{}, "", "cart > adds 2", "a.test.ts", "", "web"},
                          "web/a.test.ts",
                          js,
                          "test.each([1, 2])(, (n) => b(n))|"},
                         {{{}, "", "pays", "a.feature"}, "a.feature", "Scenario: pays", "nowhere"}}) {
    CAPTURE(row.test.name, row.path);
    CHECK(body_of(row.test, row.path, row.source) == row.body);
  }
}

TEST_CASE("tests of Catch2, RSpec, PHPUnit and .NET are found by their titles and methods") {
  CHECK(body_of({{}, "unit.global", "adds, twice", R"(C:\src\a.cpp)"}, "a.cpp",
                "TEST_CASE(\"adds\") { a; }\nTEST_CASE_METHOD(Cart, \"adds, twice\", \"[x]\") {\n  b;\n}\n") ==
        R"(TEST_CASE_METHOD(Cart,, "[x]") {|b;|}|)");
  constexpr auto ruby =
      "describe Cart do\n  context 'empty' do\n    it \"has #{n} items\" do\n      a\n    end\n  end\nend\n";
  CHECK(body_of({{}, "spec.cart_spec", "Cart empty has 0 items", "cart_spec.rb"}, "cart_spec.rb", ruby) ==
        "itdo|a|end|");
  CHECK(body_of({{}, "Shop.CartTest", "testAdds with data set #1"}, "CartTest.php",
                "class CartTest {\n  public function testAdds($n)\n  {\n    a;\n  }\n}\n") ==
        "public function($n)|{|a;|}|");
  CHECK(body_of({{}, "Shop.CartTest", "Shop.CartTest.Adds(n: 1)"}, "CartTest.cs",
                "class CartTest {\n  [InlineData(1)]\n  async Task Adds(int n) { a; }\n}\n") ==
        "[InlineData(1)]|async Task(int n) { a; }|");
}

}  // namespace deflake::detectors
