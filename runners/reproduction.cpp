#include "runners/reproduction.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "runners/selection.hpp"
#include "util/text.hpp"

namespace deflake::runners {
namespace {

using Words = std::vector<std::string>;

// A runner would take a leading dash for a flag.
std::string as_path(const std::string& path) { return path.starts_with('-') ? "./" + path : path; }

std::string guess_producer(const Test& test) {
  if (test.file.ends_with(".py") || contains(test.selector, ".py::")) return "pytest";
  return test.file.ends_with(".go") ? "go test" : "";
}

// The node id, or the nearest that the file and the suite give.
Words for_pytest(const Test& test) {
  if (contains(test.selector, "::")) return {"pytest", as_path(test.selector)};
  if (test.file.empty()) return {"pytest", "-k", test.name.substr(0, test.name.find('['))};
  const auto last = test.suite.substr(test.suite.rfind('.') + 1);
  const bool is_class = !last.empty() && last.front() >= 'A' && last.front() <= 'Z';
  return {"pytest", join_present({as_path(test.file), is_class ? last : "", test.name}, "::")};
}

Words command_for(const Test& test, const std::string& producer) {
  const auto only = [&](Runner runner) { return selection_of(runner, {&test, 1}); };
  if (producer == "pytest") return for_pytest(test);
  if (producer == "unittest") return {"python", "-m", "unittest", "--", test.selector};
  if (is_among(producer, {"go test", "gotestsum"}))
    return {"go", "test", as_path(test.suite), "-run=" + only(Runner::go)};
  if (producer == "GoogleTest") return {"./TEST_BINARY", "--gtest_filter=" + only(Runner::gtest)};
  if (producer == "CTest") return {"ctest", "-R", only(Runner::ctest)};
  if (producer == "Jest") return {"npx", "jest", "-t", only(Runner::jest)};
  if (producer == "Vitest") return {"npx", "vitest", "run", as_path(test.suite), "-t", only(Runner::vitest)};
  if (producer == "Playwright") {
    return {"npx", "playwright", "test", as_path(test.suite),
            "--grep=" + regex_literal(replace_all(test.name, " › ", " "))};
  }
  if (producer == "Mocha") return {"npx", "mocha", "--fgrep=" + (test.selector.empty() ? test.name : test.selector)};
  if (producer == "nextest") return {"cargo", "nextest", "run", "-E", only(Runner::nextest)};
  if (is_among(producer, {"Surefire", "TestNG"})) return {"mvn", "test", "-Dtest=" + only(Runner::maven)};
  if (producer == "Gradle") return {"gradle", "test", "--tests=" + only(Runner::gradle)};
  if (is_among(producer, {"VSTest", "NUnit", "xUnit.net"}))
    return {"dotnet", "test", "--filter", "FullyQualifiedName~" + test.selector.substr(0, test.selector.find('('))};
  return {};
}

}  // namespace

std::string reproduction_of(const Test& test, const std::string& producer, double failure_rate) {
  auto words = command_for(test, producer);
  if (words.empty()) words = command_for(test, guess_producer(test));
  if (words.empty()) words = {"YOUR_TEST_COMMAND", test.selector.empty() ? test.name : test.selector};
  // So many runs show a failure 19 times in 20.
  const auto runs = std::ceil(std::log(0.05) / std::log1p(-std::clamp(failure_rate, 0.003, 0.5)) / 10) * 10;
  auto command = fmt::format("deflake stress --count {:.0f} --", runs);
  for (const auto& word : words) command.append(" ").append(shell_word(word));
  return command;
}

}  // namespace deflake::runners
