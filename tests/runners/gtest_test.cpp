#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("GoogleTest's plans") {
  FakeMachine machine;
  machine.programs = {{"./unit", std::string{"ELF libgtest"}.append(".so")}};
  const Test test{.suite = "A", .name = "b-c"};
  machine.files = {{"flags", "--gtest_filter=A.*\n--gtest_output=json:out/\n"}};
  check_plans(
      "gtest",
      {
          {"./unit", {}, {"$ ./unit --gtest_output=xml:S/gtest.xml", "report S/gtest.xml"}, true},
          {"./unit --gtest_output=xml:r.xml", {}, {"$ ./unit --gtest_output=xml:r.xml", "report r.xml"}, true},
          {"./unit --gtest_flagfile=flags",
           all_but({test}),
           {"$ ./unit --gtest_flagfile=flags --gtest_filter=A.*-A.b?c", "report out/*.json"},
           true},
          {"env GTEST_FILTER=-A.x ./unit",
           all_but({test}),
           {"$ env GTEST_FILTER=-A.x ./unit --gtest_filter=-A.x:A.b?c"}},
          {"env GTEST_TOTAL_SHARDS=2 ./unit",
           only_these({test}),
           {"$ env GTEST_TOTAL_SHARDS=1 ./unit --gtest_filter=A.b?c --gtest_repeat=1", "GTEST_SHARD_INDEX=0",
            "GTEST_TOTAL_SHARDS=1"}},
          {"env GTEST_TOTAL_SHARDS=2 ./unit", without_excused({test}), {"! a filter would move tests between shards"}},
          {"make test",
           only_these({test}),
           {"$ make test", "GTEST_FILTER=A.b?c", "GTEST_OUTPUT=xml:S/launches/"},
           true},
      },
      machine);
  CHECK(skip_list_of("gtest", {}) == "*");
  CHECK(skip_list_of("gtest", {test, {.suite = "A", .name = "a"}, {.name = "new\nline"}}) == "*-A.a:A.b?c");
}

TEST_CASE("what GoogleTest prints beside its tests") {
  FakeMachine machine;
  machine.programs = {{"./unit", std::string{"ELF libgtest"}.append(".so")}};
  std::string greeting = "Running main() from src/gtest_main.cc\n";
  const auto read = [&](const std::string& tests) {
    return account_of("gtest", "./unit",
                      greeting + "[==========] Running 2 tests\n" + tests + "[==========] 2 tests ran.\n", machine);
  };
  const std::string fails = "[ RUN      ] A.a\n[       OK ] Nested.b\na.cc:1: Failure\n[  FAILED  ] A.a (0 ms)\n";
  const std::string passes = "[ RUN      ] A.b\nno new line[       OK ] A.b (0 ms)\n";
  const std::string skipped = "[ RUN      ] A.c\n[  SKIPPED ] A.c (0 ms)\n";
  CHECK(read(skipped + fails).finished == true);
  CHECK(read(fails + passes + skipped).finished == true);
  CHECK(read(fails + skipped).finished == false);
  CHECK((read(fails).problems.empty() && !read(fails).other_checks));
  CHECK(read(fails + "a.cc:9: Failure\n").problems ==
        Words{"GoogleTest failed outside any test, as in SetUpTestSuite: 'a.cc:9: Failure'"});
  CHECK(account_of("gtest", "./unit", "", machine).other_checks);
  machine.programs["./unit"] += " __asan_init";
  CHECK(read(fails).other_checks);
  machine.programs["./unit"] = std::string{"ELF libgtest"}.append(".so");
  greeting = "Running main() from our_gtest_main.cc\n";
  CHECK(read(fails).other_checks);
}

}  // namespace deflake::runners
