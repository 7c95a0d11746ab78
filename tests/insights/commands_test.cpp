#include "insights/commands.hpp"

#include "tests/support/catch.hpp"

namespace deflake::insights {

TEST_CASE("with nothing better known, a test is repeated alone through its runner, and that is said") {
  struct Case {
    const char* producer;
    Test test;
    std::string command;
  };
  const Test test{.suite = "a.B", .name = "c", .selector = "a.B.c(1)"};
  for (const auto& row : std::vector<Case>{
           {"pytest", {.suite = "a", .name = "c", .selector = "a.py::c"}, "reproduce a.py::c --count=30 -- pytest"},
           {"pytest", {.suite = "-a", .name = "c[1]"}, "reproduce '--test=c[1]' --suite=-a --count=30 -- pytest"},
           {"GoogleTest", test, "reproduce a.B::c --count=30 -- ./TEST_BINARY"},
           {"nextest",
            {.suite = "a::b", .name = "c"},
            "reproduce --test=c --suite=a::b --count=30 -- cargo nextest run"},
           {"TestNG", test, "reproduce a.B::c --count=30 -- mvn test"},
           {"JUnit XML",
            {.suite = "a", .name = "c", .file = "a_test.go"},
            "reproduce a::c --count=30 -- go test ./..."},
           {"unittest", test, "reproduce a.B::c --count=30 -- python -m unittest"},
           {"Mocha", {.name = "c+"}, R"(stress --count 30 -- npx mocha '--grep=^c\+$')"},
           {"NUnit", test, "stress --count 30 -- dotnet test --filter FullyQualifiedName=a.B.c"},
           {"node:test", {.name = "c"}, "reproduce c --count=30 -- YOUR_TEST_COMMAND"}}) {
    const auto commands = commands_for(row.test, {}, {row.producer}, 0.1);
    CHECK(commands.reproduce == "deflake " + row.command);
    CHECK(commands.note.starts_with("This has not been seen to fail"));
  }
  CHECK(contains(commands_for(test, {}, {}, 1).reproduce, "--count=10 "));
  CHECK(contains(commands_for(test, {}, {}, 0).reproduce, "--count=1000 "));
}

TEST_CASE("a replay comes before that, and a reproducer of its own flake before both") {
  const Test test{.suite = "S", .name = "t"};
  const LastFailure last{"pytest", RunId{7}, Recipe{.command = {"tox"}, .runner = "pytest", .folder = "my app"}};
  Diagnosis diagnosis{.reproduced = {0, 5}, .reproduce = "the reproducer", .platform = "linux"};
  const auto commands = commands_for(test, diagnosis, last, 0.1);
  CHECK((commands.reproduce == "the reproducer" && commands.was_seen_to_fail));
  CHECK(commands.note == "Run like this, it failed 5 of 5 times on linux.");
  CHECK(commands.prove == "cd 'my app' && deflake prove S::t --runner=pytest -- tox");
  diagnosis.is_its_flake = false;
  CHECK(commands_for(test, diagnosis, last, 0.1).reproduce == "deflake replay 7 S::t");
}

}  // namespace deflake::insights
