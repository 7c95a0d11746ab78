#include "runners/wrappers/wrappers.hpp"

#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("the runner behind a wrapper is the one that its file names for this command") {
  FakeMachine machine;
  machine.files = {
      {"Makefile",
       "PYTEST := a:b\n.PHONY: all\nall: unit\nunit other: ; @$(PYTEST)\nweb: web\n\tnpm test\nlint:\n\truff\n"
       "deps:\n\t$(PIP) install -U \\\n\t  pytest\nboth:\n\tnpm install jest && uv run pytest -k add\n"},
      {"go/Makefile", "check: vet\r\n\tgo test ./...\r\nvet:\r\n\tgo vet\r\n"},
      {"package.json", R"({"scripts": {"test": "tsc && c8 node --test"}})"},
      {"tox.ini", "[testenv]\ndeps = pytest\ncommands =\n\n  python -m unittest\n[testenv:lint]\ndeps = jest\n"},
      {"composer.json",
       R"({"scripts": {"test": ["composer update", "@php vendor/bin/phpunit"], "one": "phpunit", "ci": ["@one", "@ci"],
                                       "tools": ["composer --working-dir=tools/phpunit install"]}})"},
      {"noxfile.py", "session.run('pytest', *session.posargs)"}};
  for (const auto& [command, runner] : std::map<std::string, std::string>{{"make", "pytest"},
                                                                          {"make -j 4 other A=b", "pytest"},
                                                                          {"make web", "node"},
                                                                          {"make lint", ""},
                                                                          {"composer run test", "phpunit"},
                                                                          {"composer install", ""},
                                                                          {"composer one", "phpunit"},
                                                                          {"composer ci", "phpunit"},
                                                                          {"npm t", "node"},
                                                                          {"npm run -s test --if-present", "node"},
                                                                          {"npm test --workspaces", ""},
                                                                          {"composer run tools", ""},
                                                                          {"make deps", ""},
                                                                          {"make both", "pytest"},
                                                                          {"make -C go check", "go"},
                                                                          {"uv run tox -e py", "unittest"},
                                                                          {"python -m nox", "pytest"},
                                                                          {"docker run tox", ""}}) {
    INFO(command);
    const auto found = runners_behind_wrapper(words_of(command), machine);
    CHECK((found.size() == 1 ? found.front()->name : "") == runner);
  }
}

}  // namespace deflake::runners
