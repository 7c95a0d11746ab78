#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("Playwright's plans") {
  const Test test{.suite = "a.spec.js", .name = "pays"};
  const std::string retries = "PLAYWRIGHT_JUNIT_INCLUDE_RETRIES=1";
  check_plans(
      "playwright",
      {
          {"npx playwright test --reporter dot",
           {},
           {"$ npx playwright test --reporter=dot,junit", retries, "PLAYWRIGHT_JUNIT_OUTPUT_FILE=S/playwright.xml",
            "PLAYWRIGHT_JUNIT_OUTPUT_NAME=S/playwright.xml", "report S/playwright.xml"},
           true},
          {"playwright test --shard 1/2 --output out",
           only_these({test}, 3),
           {"$ playwright test --test-list S/tests --repeat-each=3 --output S/output", retries,
            "S/tests: a.spec.js › pays\n"}},
          {"playwright test",
           all_but({test}),
           {"$ playwright test --test-list-invert S/tests", retries, "S/tests: a.spec.js › pays\n"}},
      });
  CHECK(skip_list_of("playwright", {test, {.name = "new\nline"}}) == "a.spec.js › pays\n");
}

}  // namespace deflake::runners
