#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("a runner is recognised by its word, behind launchers, or by its program's content") {
  FakeMachine machine;
  const auto sign = std::string{"libgtest"}.append(".so");
  machine.programs = {{"out/unit", "ELF " + sign}, {"./script", "#!/bin/sh\n" + sign}, {"cmake", sign}};
  machine.files = {{"package.json", R"({"scripts": {"mocha": "c8 mocha"}})"}};
  struct Case {
    const char* command;
    const char* name;
    const char* found;
  };
  for (const auto& row : std::vector<Case>{{"pytest -q", "", "pytest at 0"},
                                           {"uv run python3.12 -m pytest", "", "pytest at 4"},
                                           {"docker run pytest", "", "none"},
                                           {"env MAKE=/bin/make ctest", "", "ctest at 2"},
                                           {"python -m tox -e unittest", "", "none"},
                                           {"bundle exec rake rspec ship", "", "none"},
                                           {"uv run --with pytest --with tox pytest", "", "pytest at 6"},
                                           {"yarn mocha", "", "none"},
                                           {"yarn jest", "", "jest at 1"},
                                           {"go test ./...", "", "go at 1"},
                                           {"go vet ./...", "", "none"},
                                           {"cargo +nightly test", "", "cargo at 2"},
                                           {"bazel --batch test //...", "", "bazel at 2"},
                                           {"bazel build test", "", "none"},
                                           {"node --import tsx --test", "", "node at 3"},
                                           {"python manage.py test", "", "unittest at 2"},
                                           {"python manage.py check", "", "none"},
                                           {"bundle exec rspec", "", "rspec at 2"},
                                           {"npx.cmd jest", "", "jest at 1"},
                                           {R"(.\gradlew.BAT test)", "", "gradle at 0"},
                                           {R"(C:\venv\python.exe -m pytest)", "", "pytest at 2"},
                                           {"cargo-nextest nextest run", "", "nextest at 2"},
                                           {"timeout 9 out/unit", "", "gtest at 2"},
                                           {"env out/unit ctest", "", "ctest at 2"},
                                           {"./script", "", "none"},
                                           {"cmake", "", "none"},
                                           {"pytest", "none", "none"},
                                           {"pytest", "jest", "jest unseen"},
                                           {"out/unit", "googletest", "gtest at 0"}}) {
    INFO(row.command);
    const auto [runner, word] = recognise(words_of(row.command), row.name, machine).value();
    CHECK((runner == nullptr ? "none"
                             : fmt::format("{} {}", runner->name,
                                           word == unseen ? "unseen" : fmt::format("at {}", word))) == row.found);
  }
  CHECK(recognise({"x"}, "nose", machine).error().detail ==
        "--runner must be one of " + names() + " or none, not 'nose'");
}

TEST_CASE("an option counts unless it is turned off") {
  for (const auto* command : {"jest --bail", "jest -b", "jest --bail=2"})
    CHECK(has_option(words_of(command), {"--bail", "-b"}));
  for (const auto* command : {"jest", "jest --bail=0", "jest --bail=false", "jest --bailout"})
    CHECK(!has_option(words_of(command), {"--bail", "-b"}));
}

TEST_CASE("every runner of the table is whole, and has its names to itself") {
  for (const auto& runner : all()) {
    INFO(runner.name);
    CHECK(named(runner.name) == &runner);
    CHECK((runner.plan != nullptr && !runner.usual_command.empty()));
    for (const auto producer : runner.producers) CHECK(of_producer(producer) == &runner);
  }
}

TEST_CASE("a program between a launcher and the runner may fail the command too") {
  FakeMachine machine;
  machine.programs = {{"valgrind", "ELF"}, {"timeout", "ELF"}, {"go", "ELF"}, {"node_modules/.bin/c8", "#!"}};
  const auto wrapped = [&](std::string_view command) {
    return is_wrapped(words_of(command), recognise(words_of(command), "", machine).value(), machine);
  };
  CHECK(wrapped("timeout 60 valgrind -q pytest"));
  CHECK(wrapped("npx c8 mocha"));
  machine.files = {{"package.json", R"({"scripts": {"test": "npx c8 mocha", "unit": "npx mocha"}})"}};
  CHECK(wrapped("npm test"));
  CHECK_FALSE(wrapped("npm run unit"));
  CHECK_FALSE(wrapped("timeout 60 go test"));
}

}  // namespace deflake::runners
