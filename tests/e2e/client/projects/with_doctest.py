import pytest
from example import ALL, Change, Example
from sources import CPP

ODD = "a, *b? [x] é"
HEAD = "#include <doctest/doctest.h>" + CPP
CART = f"""
TEST_CASE("flaky") {{ SUBCASE("a") {{ CHECK(step("flaky") == 0); }} }}
TEST_CASE("pass") {{ CHECK(step("pass") == 0); }}
TEST_CASE("pass more") {{ CHECK(step("pass_more") == 0); }}
TEST_SUITE("odd ones") {{
  TEST_CASE("{ODD}") {{ CHECK(step("odd") == 0); }}
}}
TEST_CASE("last") {{ CHECK(step("last") == 0); if (getenv("LEAVE")) exit(1); }}
TEST_CASE("expected" * doctest::should_fail() * doctest::skip()) {{ CHECK(true); }}
"""
MAIN = """
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
int main(int count, char** words) {
  for (int at = 0; at < count; ++at)
    if (getenv("NO_LIST") && strstr(words[at], "list-test-cases")) return 0;
  doctest::Context context;
  if (getenv("FEWER")) context.addFilter("test-case-exclude", "*more");
  context.applyCommandLine(count, words);
  if (getenv("STOPS")) context.setOption("abort-after", 1);
  const int code = context.run();
  return getenv("BROKEN") ? 1 : code;
}
"""

EXAMPLE = Example(
    runner="doctest",
    command=["./unit"],
    files={
        "cart.cpp": HEAD + CART,
        "user.cpp": HEAD + 'TEST_CASE("flaky") { CHECK(step("namesake") == 0); }',
        "main.cpp": MAIN,
    },
    names={"pass": "pass", "odd": ODD, "flaky": "flaky"},
    settings=Change(variables={"FEWER": "1"}),
    fail_fast=Change(variables={"STOPS": "1"}),
    build_error=Change(variables={"BROKEN": "1"}),  # The nearest that a finished program has.
    own_reports=Change(words=["-r=xml", "-o=all.xml"]),
    reported={"all.xml": 'success="false"'},
    shuffle=Change(words=["-ob=rand", "-rs=5"]),
    runs_again=True,
    runs_at_base=False,
    prepare=lambda shop: shop.shell("c++", "cart.cpp", "user.cpp", "main.cpp", "-o", "unit"),
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize(("words", "variables"), [(["--no-skip"], {}), ([], {"LEAVE": 1})], ids=["no failure", "exit"])
def test_the_flake_hides_no_other_fault(shop, words, variables):
    shop.run(faults="flaky:once", green=False, command=["./unit", *words], **variables)


def test_skipping_keeps_the_users_own_filters(shop):
    assert shop.run("--skip-disabled", "--partial", command=["./unit", "-tce=pass*", "-ob=name"]) == ALL[1:4]


def test_without_its_list_no_test_is_left_out(shop):
    said = shop.deflake("run", "--skip-disabled", "--", "./unit", code=2, NO_LIST=1)
    assert "did not list its tests" in said
