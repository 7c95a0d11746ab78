#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("GoogleTest's plans") {
  FakeMachine machine;
  machine.programs = {{"./unit", std::string{"ELF libgtest"}.append(".so")}};
  const Test test{.suite = "A", .name = "b-c"};
  const std::string goes_on = "GTEST_FAIL_FAST=0";
  const std::string in_bazel = "TESTBRIDGE_TEST_RUNNER_FAIL_FAST=0";
  check_plans(
      "gtest",
      {
          {"./unit", {}, {"$ ./unit", goes_on, "GTEST_OUTPUT=xml:S/gtest/", in_bazel, "report S/gtest"}, true},
          {"./unit --gtest_output=xml:r.xml",
           {},
           {"$ ./unit", goes_on, "GTEST_OUTPUT=xml:r.xml", in_bazel, "report r.xml"},
           true},
          {"./unit --gtest_output=json",
           {},
           {"! GoogleTest writes one report only, and JSON is not read: ask for xml"},
           true},
          {"./unit --gtest_filter=A.*-A.x",
           all_but({test}),
           {"$ ./unit --gtest_flagfile=S/flags", goes_on, in_bazel, "S/flags: --gtest_filter=A.*-A.x:A.b?c\n"}},
          {"make test",
           only_these({test}),
           {"$ make test", goes_on, "GTEST_FILTER=A.b?c", "GTEST_SHARD_INDEX=0", "GTEST_TOTAL_SHARDS=1", in_bazel}},
      },
      machine);
  CHECK(skip_list_of("gtest", {}) == "*");
  CHECK(skip_list_of("gtest", {test, {.suite = "A", .name = "a"}, {.name = "new\nline"}}) == "*-A.a:A.b?c");
}

}  // namespace deflake::runners
