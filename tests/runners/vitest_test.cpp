#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("Vitest's plans") {
  const Test test{.name = "cart > pays"};
  check_plans(
      "vitest",
      {
          {"vitest --bail=1",
           {},
           {"$ vitest --watch=false --bail=0 --reporter=default --reporter=junit --outputFile.junit=S/vitest.xml",
            "report S/vitest.xml"},
           true},
          {"vitest --reporter junit --outputFile r.xml",
           {},
           {"$ vitest --watch=false --bail=0 --reporter=junit --outputFile.junit=r.xml", "report r.xml"},
           true},
          {"vitest",
           only_these({test}),
           {"$ vitest --watch=false --bail=0 --testNamePattern=^ ?(?:cart (?:> )?pays)$ --coverage.enabled=false"}},
      });
  CHECK(skip_list_of("vitest", {test}) == "^(?! ?(?:cart (?:> )?pays)$)");
}

}  // namespace deflake::runners
