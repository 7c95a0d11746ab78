#include "client/setup/survey.hpp"

#include "runners/recognition.hpp"
#include "runners/wrappers/wrappers.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

using runners::Words;

struct Sign {
  std::string_view files;  // Globs, parted by spaces.
  std::string_view text;   // That one of them holds.
  std::string_view command;
};

// A runner's first sign counts. The wrappers come last, for a runner that nothing else shows.
constexpr auto signs = std::to_array<Sign>({
    {"MODULE.bazel WORKSPACE WORKSPACE.bazel", "", "bazel test //..."},
    {"pytest.ini conftest.py */conftest.py", "", "pytest"},
    {"pyproject.toml setup.cfg setup.py tox.ini requirements*.txt", "pytest", "pytest"},
    {"manage.py", "", "python manage.py test"},
    {"test*.py test/test*.py tests/test*.py", "unittest", "python -m unittest discover"},
    {"package.json", "", "npm test"},
    {"playwright.config.*", "", "npx playwright test"},
    {"go.mod", "", "go test ./..."},
    {".config/nextest.toml", "", "cargo nextest run"},
    {"Cargo.toml", "", "cargo test"},
    {"mvnw", "", "./mvnw test"},
    {"pom.xml", "", "mvn test"},
    {"gradlew", "", "./gradlew test"},
    {"build.gradle build.gradle.kts", "", "gradle test"},
    {"*.sln *.slnx *.csproj *.fsproj", "", "dotnet test"},
    {".rspec", "", "bundle exec rspec"},
    {"spec/spec_helper.rb", "RSpec", "bundle exec rspec"},
    {"phpunit.xml phpunit.xml.dist phpunit.dist.xml", "", "vendor/bin/phpunit"},
    {"CMakeLists.txt", "enable_testing", "ctest --test-dir build"},
    {"CMakeLists.txt", "CTest", "ctest --test-dir build"},
    {"tox.ini tox.toml", "", "tox"},
    {"noxfile.py", "", "nox"},
    {"Makefile", "", "make test"},
});

bool is_shown(const Sign& sign, const runners::Machine& machine) {
  return std::ranges::any_of(split(sign.files, " "), [&](std::string_view glob) {
    return std::ranges::any_of(machine.files_like(std::string{glob}),
                               [&](const auto& path) { return contains(machine.content_of(path), sign.text); });
  });
}

}  // namespace

const runners::Runner* runner_of_step(const Words& words, const runners::Machine& machine) {
  static const RE2 other_work{
      R"((?:^| )(?:--(?:version|help|notest|no-run|collect-only|list\S*)|-DskipTests|-Dmaven.test.skip\S*|-x test)(?:$|[ =]))"
      R"(|\b[tn]ox\b.* -[es] *(?:lint|docs|mypy|flake8|typ|format|style|pre-commit))"};
  static const RE2 testing_goal{R"((?i)[ :](?:\w*test|verify|check|build|install|package)\b)"};
  const auto line = join(words, " ");
  if (words.empty() || runners::installs_packages(line) || finds(other_work, line)) return nullptr;
  const auto* const runner = runners::recognise(words, "", machine).value().runner;
  if (runner != nullptr) return !runner->is_build_tool || finds(testing_goal, line) ? runner : nullptr;
  const auto behind = runners::runners_behind_wrapper(words, machine);
  return behind.size() == 1 ? behind.front() : nullptr;
}

std::vector<FoundCommand> survey_repository(const runners::Machine& machine) {
  std::vector<FoundCommand> found;
  for (const auto& sign : signs) {
    if (!is_shown(sign, machine)) continue;
    const auto views = split(sign.command, " ");
    const Words words{views.begin(), views.end()};
    const auto* const runner = runner_of_step(words, machine);
    if (runner != nullptr && std::ranges::count(found, runner, &FoundCommand::runner) == 0)
      found.push_back({words, runner});
  }
  return found;
}

}  // namespace deflake::client
