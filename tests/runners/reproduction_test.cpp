#include "runners/reproduction.hpp"

#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::runners {

TEST_CASE("a test is reproduced by its producer's command") {
  struct Case {
    const char* producer;
    Test test;
    std::string command;
  };
  const Test test{.suite = "a.B", .name = "c", .selector = "a.B.c(1)"};
  for (const auto& row :
       std::vector<Case>{{"pytest", {.selector = "-a.py::c"}, "pytest ./-a.py::c"},
                         {"pytest", {.suite = "a.B", .name = "c", .file = "a.py"}, "pytest a.py::B::c"},
                         {"pytest", {.name = "c[1]"}, "pytest -k c"},
                         {"GoogleTest", test, "./TEST_BINARY --gtest_filter=a.B.c"},
                         {"CTest", test, "ctest -R '^(c)$'"},
                         {"gotestsum", test, "go test a.B '-run=^c$'"},
                         {"Jest", test, "npx jest -t '^ ?(?:c)$'"},
                         {"Vitest", test, "npx vitest run a.B -t '^ ?(?:c)$'"},
                         {"Playwright", test, "npx playwright test a.B --grep=c"},
                         {"nextest", test, "cargo nextest run -E '(binary_id(=a.B) & test(=c))'"},
                         {"Surefire", test, "mvn test '-Dtest=a.B#c'"},
                         {"TestNG", test, "mvn test '-Dtest=a.B#c'"},
                         {"Gradle", test, "gradle test --tests=a.B.c"},
                         {"unittest", test, "python -m unittest -- 'a.B.c(1)'"},
                         {"Mocha", {.name = "c"}, "npx mocha --fgrep=c"},
                         {"NUnit", test, "dotnet test --filter 'FullyQualifiedName~a.B.c'"},
                         {"JUnit XML", {.suite = "a", .name = "c", .file = "a_test.go"}, "go test a '-run=^c$'"},
                         {"node:test", {.name = "c"}, "YOUR_TEST_COMMAND c"}}) {
    CHECK(reproduction_of(row.test, row.producer, 0.1) == "deflake stress --count 30 -- " + row.command);
  }
}

TEST_CASE("the rarer a failure, the more runs reproduce it, within limits") {
  CHECK(reproduction_of({.name = "t"}, "", 1) == "deflake stress --count 10 -- YOUR_TEST_COMMAND t");
  CHECK(reproduction_of({.name = "t"}, "", 0) == "deflake stress --count 1000 -- YOUR_TEST_COMMAND t");
}

}  // namespace deflake::runners
