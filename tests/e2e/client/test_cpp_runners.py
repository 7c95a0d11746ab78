"""The client around real GoogleTest and CTest."""

import subprocess

import pytest
from workspace import check_adapter

SOURCE = r"""
#include <gtest/gtest.h>
#include <fstream>
int hit(const std::string& name) {
  std::ofstream{std::getenv("LOG"), std::ios::app} << name << "\n";
  std::ifstream log{std::getenv("LOG")};
  int count = 0;
  for (std::string line; std::getline(log, line);) count += line == name;
  return count;
}
TEST(A, Pass) { hit("pass"); }
TEST(A, PassMore) { hit("pass_more"); }
TEST(A, Flaky) { EXPECT_GT(hit("flaky"), 1); }
TEST(A, Last) { if (std::getenv("CRASH")) std::abort(); }
struct Odd : testing::Test { void TestBody() override { hit("odd"); } };
auto* odd = testing::RegisterTest("A", "a-b:c*", nullptr, nullptr, "", 0, []() -> testing::Test* { return new Odd; });
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("gtest") / "unit"
    command = ["c++", "-x", "c++", "-", "-o", path, "-lgtest", "-lgtest_main", "-pthread"]
    subprocess.run(command, input=SOURCE, text=True, check=True)
    return path


def test_googletest(work, program):
    check_adapter(work, [program], "Flaky", ["Pass", "a-b:c*"])
    work.deflake("run", "--skip-disabled", "--", program, "--gtest_filter=A.Pass*")
    assert work.take_log() == ["pass_more"]
    work.disable("Flaky")
    work.deflake("run", "--", program, code=134, CRASH=1)
    work.take_log()
    assert "--gtest_fail_fast" in work.deflake("run", "--", program, "--gtest_fail_fast", code=1)
    work.take_log()
    subprocess.run(
        [program, "--gtest_filter=" + work.project.get("/disabled", format="gtest")], env=work.variables({}), check=True
    )
    assert work.take_log() == ["pass_more"]


def test_ctest(work, program):
    tests = {"pass": "Pass", "pass_more": "PassMore", "flaky": "Flaky", "a.* (b|c) $x+": "a?b*"}
    lines = [f"add_test([=[{name}]=] {program} --gtest_filter=A.{case})" for name, case in tests.items()]
    work.write("CTestTestfile.cmake", "\n".join(lines))
    check_adapter(work, ["ctest"], "flaky", ["pass", "a.* (b|c) $x+"])
    work.deflake("run", "--skip-disabled", "--", "ctest", "-E", "flaky")
    assert work.take_log() == ["pass_more"]
