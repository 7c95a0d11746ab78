import json

import pytest
from example import ALL, Change, Example

SOURCE = r"""
#include <gtest/gtest.h>
void step(const std::string& name) { EXPECT_EQ(system(("exec \"$STEP\" " + name).c_str()), 0) << "no answer"; }
void check(const char* place) { EXPECT_STRNE(getenv("BROKEN"), place); }

TEST(Cart, Pass) { step("pass"); }
TEST(Cart, PassMore) { step("pass_more"); }
TEST(Cart, Flaky) { step("flaky"); }
struct User : testing::Test {
  static void SetUpTestSuite() { check("suite set-up"); }
  static void TearDownTestSuite() { check("suite tear-down"); }
};
TEST_F(User, Flaky) { step("namesake"); }
TEST_F(User, Last) { step("last"); if (getenv("LEAVE")) exit(0); }
struct Odd : testing::Test { void TestBody() override { step("odd"); } };
struct World : testing::Environment { void TearDown() override { check("environment"); } };

auto* odd = testing::RegisterTest("Odd", "a-b:c*", nullptr, nullptr, "", 0, []() -> testing::Test* { return new Odd; });
auto* world = testing::AddGlobalTestEnvironment(new World);
struct End {
  ~End() {
    static void* volatile lost = getenv("LEAK") ? malloc(100) : nullptr;
    lost = nullptr;
    if (getenv("COMPLAIN")) puts("a mock object was never deleted"), fflush(stdout), _exit(1);
  }
} end;
"""
OWN_MAIN = """
#include <gtest/gtest.h>
int main(int count, char** words) {
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS() || getenv("UNCLEAN");
}
"""


def prepare(shop):
    shop.shell("c++", "-c", "unit.cpp")
    shop.shell("c++", "unit.o", "-o", "unit", "-lgtest_main", "-lgtest", "-pthread")


EXAMPLE = Example(
    runner="gtest",
    command=["./unit"],
    files={"unit.cpp": SOURCE},
    names={"pass": "Pass", "odd": "a-b:c*", "flaky": "Flaky"},
    settings=Change(variables={"GTEST_FILTER": "-*More"}),
    fail_fast=Change({"flags": "--gtest_fail_fast\n"}, ["--gtest_flagfile=flags"]),
    build_error=Change(variables={"BROKEN": "suite set-up"}),  # The nearest that a finished program has.
    own_reports=Change(variables={"GTEST_OUTPUT": "xml"}),
    shuffle=Change(words=["--gtest_shuffle", "--gtest_random_seed=5"]),
    reported={"test_detail.xml": "<failure"},
    runs_at_base=False,
    prepare=prepare,
)
pytestmark = EXAMPLE.mark


@pytest.mark.parametrize("output", [[], ["--gtest_brief=1"]])
@pytest.mark.parametrize(
    "fault", [{"BROKEN": "suite tear-down"}, {"BROKEN": "environment"}, {"COMPLAIN": 1}, {"LEAVE": 1}], ids=str
)
def test_the_flake_hides_no_fault_outside_the_tests(shop, fault, output):
    shop.run(faults="flaky:once", green=False, command=["./unit", *output], **fault)


def test_a_sanitizer_with_the_exit_code_of_failed_tests(shop):
    shop.shell("c++", "unit.o", "-fsanitize=leak", "-o", "checked", "-lgtest_main", "-lgtest", "-pthread")
    options = {"faults": "flaky:once", "command": ["./checked"], "LSAN_OPTIONS": "exitcode=1"}
    assert shop.run(**options).count("last") == 2
    shop.run(**options, green=False, LEAK=1)


def test_a_main_of_the_projects_may_fail_as_tests_do(shop):
    shop.write("main.cpp", OWN_MAIN)
    shop.shell("c++", "unit.o", "main.cpp", "-o", "own", "-lgtest", "-pthread")
    assert shop.run(faults="flaky:once", command=["./own"]).count("last") == 2
    shop.run(faults="flaky:once", command=["./own"], green=False, UNCLEAN=1)
    assert shop.run("--bare", faults="flaky:once", command=["./own"]) == ALL


def test_a_failure_in_an_earlier_repeat_blocks(shop):
    shop.run(faults="last:once flaky:always", green=False, command=["./unit", "--gtest_repeat=2"])
    assert "keeps only the last" in shop.output


def test_a_json_report_is_read_and_left_in_place(shop):
    assert shop.run(faults="flaky:once", command=["./unit", "--gtest_output=json:r.json"]) == ALL
    assert shop.last_run()["counts"] == {"passed": 5, "failed": 1, "skipped": 0}
    assert json.loads((shop.folder / "r.json").read_text())["name"] == "AllTests"


def test_a_retry_adds_nothing_to_a_folder_of_reports(shop):
    shop.run("--retries", 1, faults="flaky:once", command=["./unit", "--gtest_output=xml:out/"])
    assert [path.name for path in (shop.folder / "out").iterdir()] == ["unit.xml"]


def test_a_shard_keeps_its_tests_when_it_runs_again(shop):
    command = ["env", "GTEST_TOTAL_SHARDS=2", "GTEST_SHARD_INDEX=0", "./unit", "--gtest_fail_fast"]
    with shop.without_history():
        shop.run(trunk=True)
        shop.disable("Flaky")
        assert "last" not in shop.run(faults="flaky:always last:always", green=False, command=command)
        assert shop.run("--job", "shard", "--retries", 1, faults="flaky:once", command=command).count("last") == 1


def test_a_script_that_becomes_the_program_is_not_taken_at_its_word(shop):
    shop.run_script("exec RUNNER", faults="flaky:once", green=False, COMPLAIN=1)


def test_the_list_is_a_filter(shop):
    shop.take_log()
    shop.shell("./unit", "--gtest_filter=" + shop.project.get("/disabled", format="gtest"))
    assert shop.take_log() == ALL[1:]
