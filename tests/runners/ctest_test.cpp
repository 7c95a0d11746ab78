#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("CTest's plans") {
  FakeMachine machine;
  machine.outputs = {{"ctest --version", "ctest version 3.28.6"}, {"new/ctest --version", "ctest version 3.29.0"}};
  const Test test{.name = "a.b"};
  const Test longest{.name = std::string(19'996, 'x')};
  const Test too_long{.name = longest.name + "x"};
  check_plans(
      "ctest",
      {
          {"ctest -j2", {}, {"$ ctest -j2 --output-junit S/ctest.xml", "report S/ctest.xml"}, true},
          {"ctest --output-junit /r.xml", {}, {"$ ctest --output-junit /r.xml", "report /r.xml"}, true},
          {"ctest -R unit -I 1,5", only_these({test}), {R"($ ctest -R ^(a\.b)$)"}},
          {"ctest -E slow", all_but({test}), {R"($ ctest -E slow|^(a\.b)$)"}},
          {"ctest", only_these({longest}), {"$ ctest -R ^(" + longest.name + ")$"}},
          {"ctest",
           only_these({too_long}),
           {"! Naming these tests takes 20001 bytes, and ctest takes at most 20000 in one argument. Mute listed tests "
            "instead of skipping them, or shard the suite into projects. CTest 3.29 has no such limit"}},
          {"new/ctest",
           all_but({too_long}),
           {"$ new/ctest --exclude-from-file S/tests", "S/tests: " + too_long.name + "\n"}},
      },
      machine);
  CHECK(skip_list_of("ctest", {}) == "^$");
  CHECK(skip_list_of("ctest", {test, {.name = "c"}}) == R"(^(a\.b|c)$)");
}

}  // namespace deflake::runners
