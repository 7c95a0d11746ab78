#include "runners/selection.hpp"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "util/json.hpp"
#include "util/names.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake {
namespace {

std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : text) {
    if (special.find(c) != special.npos) out += '\\';
    out += c;
  }
  return out;
}

// GoogleTest has no escapes, so "any character" stands for its special ones.
std::string gtest_name(const Test& test) {
  auto name = join_present({test.suite, test.name}, ".");
  std::ranges::replace_if(
      name, [](char c) { return c == '-' || c == ':' || c == '*' || is_control(c); }, '?');
  return name;
}

// Go splits a pattern at each slash, and matches the levels apart.
std::string go_name(const Test& test) { return "^" + replace_all(regex_literal(test.name), "/", "$/^") + "$"; }

// "adds(int)[2]" and "adds()" are both the method "adds".
std::string_view java_method(const Test& test) {
  return std::string_view{test.name}.substr(0, test.name.find_first_of("(["));
}

bool is_java_name(std::string_view name) {
  static const RE2 identifier{R"(^[\pL\pN_$.]+$)"};
  return finds(identifier, name);
}

// A display name says nothing of its method, so its whole class is named.
std::string java_name(const Test& test, std::string_view separator) {
  if (!is_java_name(test.suite)) return "";
  return is_java_name(java_method(test)) ? join_present({test.suite, java_method(test)}, separator) : test.suite;
}

std::string item_for(Runner runner, const Test& test) {
  switch (runner) {
    case Runner::pytest:
      return ascii_json_text(nlohmann::json::array({test.suite, test.name}));
    case Runner::gtest:
      return gtest_name(test);
    case Runner::ctest:
      return regex_literal(test.name);
    case Runner::go:
      return go_name(test);
    case Runner::jest:
      return regex_literal(trim(test.name));
    case Runner::vitest:
      return replace_all(regex_literal(test.name), " > ", " (?:> )?");
    case Runner::playwright:
      return fmt::format("{} › {}", test.suite, test.name);
    case Runner::nextest:
      return fmt::format("(binary_id(={}) & test(={}))", escaped(test.suite, R"(\),)"), escaped(test.name, R"(\),)"));
    case Runner::maven:
      return java_name(test, "#");
    case Runner::gradle:
      return java_name(test, ".");
  }
  return "";
}

std::set<std::string> items_for(Runner runner, std::span<const Test> tests) {
  std::set<std::string> items;
  for (const auto& test : tests) items.insert(item_for(runner, test));
  items.erase("");
  return items;
}

}  // namespace

std::string regex_literal(std::string_view text) { return escaped(text, R"(\^$.|?*+()[]{})"); }

bool can_skip_exactly(Runner runner, const Test& test) {
  if (runner == Runner::pytest) return true;
  if (std::ranges::any_of(test.suite + test.name, is_control)) return false;
  if (runner == Runner::nextest) return !test.suite.empty();
  if (runner != Runner::maven && runner != Runner::gradle) return true;
  return is_java_name(test.suite) && is_java_name(java_method(test)) && !contains(test.name, "[");
}

std::string selection_of(Runner runner, std::span<const Test> tests) {
  const auto items = items_for(runner, tests);
  switch (runner) {
    case Runner::gtest:
      return join(items, ":");
    case Runner::ctest:
      return items.empty() ? "^$" : "^(" + join(items, "|") + ")$";
    case Runner::go:
      return items.empty() ? "^$" : join(items, "|");
    case Runner::jest:
    case Runner::vitest:
      return "^ ?(?:" + join(items, "|") + ")$";
    case Runner::nextest:
      return items.empty() ? "none()" : join(items, "|");
    case Runner::maven:
      return join(items, ",");
    default:
      return items.empty() ? "" : join(items, "\n") + "\n";
  }
}

std::string exclusion_of(Runner runner, std::span<const Test> tests) {
  std::vector<Test> exact;
  std::ranges::copy_if(tests, std::back_inserter(exact),
                       [&](const Test& test) { return can_skip_exactly(runner, test); });
  auto selection = selection_of(runner, exact);
  switch (runner) {
    case Runner::gtest:
      return exact.empty() ? "*" : "*-" + selection;
    case Runner::jest:
    case Runner::vitest:
      return "^(?!" + selection.substr(1) + ")";
    case Runner::nextest:
      return "not (" + selection + ")";
    case Runner::maven:  // -Dtest replaces the usual choice of classes, so that is spelled out.
      return "**/Test*,**/*Test,**/*Tests,**/*TestCase" +
             (exact.empty() ? "" : ",!" + replace_all(selection, ",", ",!"));
    default:
      return selection;
  }
}

Result<void> check_argument_size(Runner runner, std::string_view argument) {
  // Linux takes 128 KiB. Past about 30 KB, CTest cannot compile a pattern, and then goes on without it.
  const std::size_t limit = runner == Runner::ctest ? 20'000 : 130'000;
  if (argument.size() <= limit) return {};
  return fail(
      Errc::invalid,
      "Naming these tests takes {} bytes, and {} takes at most {} in one argument. Mute listed tests instead of "
      "skipping them, or shard the suite into projects",
      argument.size(), name_of(runner), limit);
}

}  // namespace deflake
