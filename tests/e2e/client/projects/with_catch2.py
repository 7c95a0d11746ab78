from dataclasses import replace

import pytest
from example import ALL, TOOLS, Change, Example
from sources import CPP

ODD = r'a, *b [x] "y" ~z\|é'
# Catch2 refuses two tests of one name, so the namesake's only begins with the flake's.
TESTS = f"""
#define STEP(name) {{ const int code = step(name); CHECK(code == 0); }}
TEST_CASE("flaky") {{ SECTION("a/b") STEP("flaky") }}
TEST_CASE("pass") {{ STEP("pass") }}
TEST_CASE("pass more", "[more]") {{ STEP("pass_more") }}
TEST_CASE(R"({ODD})") {{ STEP("odd") }}
TEST_CASE("flaky too") {{ STEP("namesake") }}
TEST_CASE("last") {{ STEP("last") if (getenv("LEAVE")) exit(1); }}
TEST_CASE("hidden", "[.]") {{ STEP("hidden") }}
TEST_CASE("expected", "[.][!shouldfail]") {{ CHECK(true); }}
int main(int count, char** words) {{
  Catch::Session session;
  session.configData().runOrder = decltype(session.configData().runOrder)(0);  // As they are written.
  const int code = session.run(count, words);
  return getenv("BROKEN") && !code ? 1 : code;
}}
"""


def build_version_3(shop):
    folders = f"-I{TOOLS}/conda/include", f"-L{TOOLS}/conda/lib", f"-Wl,-rpath,{TOOLS}/conda/lib"
    shop.shell("c++", "unit.cpp", "-o", "unit", *folders, "-lCatch2")


EXAMPLE = Example(
    runner="catch2",
    kind="2",
    command=["./unit"],
    files={"unit.cpp": "#define CATCH_CONFIG_RUNNER\n#include <catch2/catch.hpp>" + CPP + TESTS},
    names={"pass": "pass", "odd": ODD, "flaky": "flaky"},
    settings=Change(words=["~[more]~[.]"]),
    fail_fast=Change(words=["--abort"]),
    build_error=Change(variables={"BROKEN": "1"}),  # The nearest that a finished program has.
    own_reports=Change(words=["-r", "xml", "-o", "all.xml"]),
    reported={"all.xml": 'success="false"'},
    shuffle=Change(words=["--order", "rand", "--rng-seed", "5"]),
    runs_again=True,
    runs_at_base=False,
    prepare=lambda shop: shop.shell("c++", "unit.cpp", "-o", "unit"),
)
VERSION_3 = replace(
    EXAMPLE,
    kind="3",
    files={"unit.cpp": "#include <catch2/catch_session.hpp>\n#include <catch2/catch_test_macros.hpp>" + CPP + TESTS},
    own_reports=Change(words=["-r", "junit::out=all.xml"]),
    reported={"all.xml": "<failure"},
    prepare=build_version_3,
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize(("words", "variables"), [(["~hidden"], {}), ([], {"LEAVE": 1})], ids=["no failure", "exit"])
def test_the_flake_hides_no_other_fault(shop, words, variables):
    shop.run(faults="flaky:once", green=False, command=["./unit", *words], **variables)


def test_skipping_keeps_each_alternative_of_the_users_spec(shop):
    assert shop.run("--skip-disabled", "--partial", command=["./unit", "flaky*,[more],flaky"]) == [
        "namesake",
        "pass_more",
    ]


def test_what_failed_is_shown_in_place_of_its_console(shop):
    assert shop.run(faults="last:always", green=False) == ALL
    assert "CHECK( code == 0 ) with expansion: 256" in shop.output


def test_with_a_report_of_the_users_it_is_any_command(shop):
    command = ["./unit", "-r", "junit", "-o", "junit.xml"]
    assert "--report" in shop.deflake("run", "--", *command, code=2)
    with shop.without_history():
        assert (
            shop.run("--report=junit.xml", "--retries=1", faults="flaky:once", command=command, trunk=True).count(
                "pass"
            )
            == 2
        )
