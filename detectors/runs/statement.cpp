#include "detectors/runs/statement.hpp"

#include <set>

#include "detectors/runs/signature.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::detectors {
namespace {

using Steps = std::vector<std::string>;  // The outermost first.

constexpr std::size_t step_bytes = 200;

bool is_in_library(std::string_view place) {
  static const RE2 library{R"((?:site|dist)-packages|[/\\][Ll]ib[/\\]python|\\Lib\\|<frozen|node_modules|\bnode:)"};
  return finds(library, place);
}

struct SourceLine {
  std::string_view file;
  std::string_view code;
};

// pytest's long form marks the statement and names its file below. Its short form, and Python's own, name it above.
std::vector<SourceLine> python_source(std::string_view trace) {
  static const RE2 above{R"re(^(?:\s*File ".*", line \d+, in |\S+\.py:\d+: in ))re"};
  static const RE2 below{R"(^(\S+\.py):\d+: ?\w*$)"};
  static const RE2 chained{"^(?:During handling of the above|The above exception was)"};
  std::vector<SourceLine> found;
  while (!trace.empty()) {
    const auto line = take_line(trace);
    if (line.starts_with(">   ")) {
      found.push_back({{}, line.substr(1)});
    } else if (finds(above, line)) {  // Without groups, which take ten times as long.
      if (trace.starts_with("    ")) found.push_back({line.substr(0, line.rfind(" in ")), take_line(trace)});
    } else if (const auto named = groups<1>(below, line)) {
      if (!found.empty() && found.back().file.empty()) found.back().file = named->front();
    } else if (finds(chained, line)) {
      found.clear();
    }
  }
  return found;
}

// Where a library gives up is a matter of its version, and often of chance.
Steps python_steps(std::string_view trace) {
  auto source = python_source(trace);
  std::erase_if(source, [](const SourceLine& line) { return is_in_library(line.file); });
  if (source.empty()) return {};
  // A time limit strikes wherever the test happens to be.
  if (source.size() == 1 || contains(trace, "Failed: Timeout")) return {std::string{source.front().code}};
  return {std::string{source.front().code}, std::string{source.back().code}};
}

// The excerpts of Jest and Playwright, and the statement that RSpec quotes.
Steps quoted_steps(std::string_view trace) {
  static const RE2 quoted{R"((?m)^\s*(?:> *\d+ \||Failure/Error:) +(\S.*))"};
  const auto found = groups<1>(quoted, trace);
  return found ? Steps{std::string{found->front()}} : Steps{};
}

// Go shows no source, and writes errors like logs. How each of the test's lines begins stands for the call that wrote
// it, unless there are so many that some are a matter of chance. testify adds the message that an assertion was given.
Steps go_steps(std::string_view trace) {
  static const RE2 message{R"(^\s+Messages: +\t(.*))"};
  static const RE2 written{R"(^\s*\w[\w.-]*_test\.go:\d+: *(?:([A-Za-z]{1,20})\b)?)"};
  constexpr std::size_t most_calls = 6;
  std::set<std::string> calls;
  while (!trace.empty() && calls.size() <= most_calls) {
    const auto line = take_line(trace);
    if (const auto given = groups<1>(message, line)) calls.insert(signature_of(given->front()).text);
    if (const auto word = groups<1>(written, line); word && !word->front().empty())
      calls.insert(fmt::format("{} …", word->front()));
  }
  return calls.empty() || calls.size() > most_calls ? Steps{} : Steps{join(calls, ", ")};
}

// The function of a frame of Java, .NET, JavaScript, Go, Rust or Ruby, less what a compiler numbers.
std::string function_in(std::string_view line) {
  static const std::array<RE2, 5> frames{{
      {R"(^\s*at (?:\S*/)?([\w.$<>`+|]+)\()"},
      {R"(^\s*(?:at|❯) (?:async )?(?:([^(]*?) \(?)?\S*[/\\.]\w+:\d+:\d+\)?(?: \{)?$)"},
      {R"(^(?:\S*/)?([\w-]+\.[\w.()*\[\]]+)\([^()]*\)$)"},
      {R"(^\s*\d+: +(?:0x\w+ - )?(\w+::\S+)$)"},
      {R"(\.rb:\d+:in [`'](.*)'$)"},
  }};
  static const RE2 numbered{R"(\$[\w$]*\d[\w$]*|\.func[\d.]+|::h[[:xdigit:]]{16}|\b[bd]__[\d_]+|DisplayClass[\d_]+)"};
  for (const auto& frame : frames) {
    const auto found = groups<1>(frame, line);
    if (!found) continue;
    std::string name{found->front()};
    RE2::GlobalReplace(&name, numbered, "");
    return name;
  }
  return "";
}

bool is_of_framework(std::string_view function) {
  static const RE2 framework{
      R"(^(?:(?:javax?|jdk|sun|com\.sun|kotlinx?|scala|groovy|junit|System|Microsoft|Xunit|NUnit|runtime|testing|reflect)\.)"
      R"(|org\.(?:junit|opentest4j|assertj|hamcrest|testng|mockito|gradle|apache\.maven|spockframework|codehaus)\.)"
      R"(|worker\.org\.|(?:std|core|alloc|test|__rustc)::))"};
  return finds(framework, function);
}

// On the JVM no path tells a library from the project, but the project shares a package with its test.
void keep_tests_package(Steps& functions) {
  static const RE2 test_class{R"(^((?:[a-z]\w*\.){1,2})(?:[a-z]\w*\.)*\w*(?:Tests?|Spec|IT)[.$])"};
  for (const auto& function : functions) {
    const auto found = groups<1>(test_class, function);
    if (!found) continue;
    const std::string package{found->front()};
    std::erase_if(functions, [&](const std::string& other) { return !other.starts_with(package); });
    return;
  }
}

// Without source, the test's statement is told by the function that it called.
Steps called_steps(std::string_view trace) {
  static const RE2 next_stack{R"(^\s*(?:Caused by: |Suppressed: |goroutine \d|created by ))"};
  Steps functions;
  bool began = false;
  while (!trace.empty()) {
    const auto line = take_line(trace);
    if (began && finds(next_stack, line)) break;
    auto function = function_in(line);
    began |= !function.empty();
    if (!function.empty() && !is_in_library(line) && !contains(line, "/gems/") && !is_of_framework(function))
      functions.push_back(std::move(function));
  }
  keep_tests_package(functions);
  std::ranges::reverse(functions);
  if (functions.size() > 3) functions.erase(functions.begin() + 2, functions.end() - 1);
  return functions;
}

}  // namespace

std::string statement_in(std::string_view trace) {
  if (!contains(trace, "\n") && !contains(trace, "_test.go:")) return "";
  Steps steps;
  for (const auto find : {python_steps, quoted_steps, go_steps, called_steps}) {
    if (steps.empty()) steps = find(trace);
  }
  for (auto& step : steps) step = shorten(join(split(step, " \t"), " "), step_bytes);
  return join(steps, "\n");
}

}  // namespace deflake::detectors
