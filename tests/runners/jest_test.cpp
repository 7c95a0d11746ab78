#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("Jest's plans") {
  const Test test{.name = " pays (twice)"};
  check_plans(
      "jest",
      {
          {"npx jest",
           {},
           {"$ npx jest --testResultsProcessor=S/deflake_jest.cjs", "DEFLAKE_JEST_REPORT=S/jest.xml",
            "plugin S/deflake_jest.cjs", "report S/jest.xml"},
           true},
          {"npm test",
           only_these({test}),
           {R"($ npm test -- --testNamePattern=^ ?(?:pays \(twice\))$ --coverage=false)"}},
          {"jest -t cart", all_but({test}), {R"($ jest --testNamePattern=^(?! ?(?:pays \(twice\))$)(?=.*(?:cart)))"}},
      });
  CHECK(skip_list_of("jest", {{.name = "b"}, {.name = "a"}}) == "^(?! ?(?:a|b)$)");
  CHECK(skip_list_of("jest", {{.name = std::string(130'000 - 12, 'x')}}).size() == 130'000);
  CHECK(skip_list_of("jest", {{.name = std::string(130'000 - 11, 'x')}})
            .starts_with("! Naming these tests takes 130001"));
}

}  // namespace deflake::runners
