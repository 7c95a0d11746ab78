#include "reports/dialect.hpp"

#include <algorithm>
#include <array>

#include "reports/junit_reviews.hpp"
#include "util/text.hpp"

namespace deflake::reports {
namespace {

bool is_named(XmlNode node, std::string_view name) { return attribute(node, "name") == name; }

XmlNode first_case(XmlNode root) {
  return root.find_node([](XmlNode node) { return name_of(node) == "testcase"; });
}

// Users can rename a report's root and suites, but not reorder the attributes that their runner writes.
bool begins_with_attributes(XmlNode node, std::initializer_list<std::string_view> names) {
  auto found = node.first_attribute();
  for (const auto name : names) {
    if (found.name() != name) return false;
    found = found.next_attribute();
  }
  return true;
}

bool is_pytest(XmlNode root, XmlNode suite) {
  return is_named(suite, "pytest") || is_named(root, "pytest tests") ||
         begins_with_attributes(suite, {"name", "errors", "failures", "skipped", "tests", "time", "timestamp"});
}

bool is_jest(XmlNode root, XmlNode suite) {
  return is_named(root, "jest tests") ||
         begins_with_attributes(suite, {"name", "errors", "failures", "skipped", "timestamp", "time", "tests"});
}

bool is_playwright(XmlNode root, XmlNode suite) {
  return begins_with_attributes(root, {"id", "name", "tests", "failures", "skipped", "errors"}) ||
         (suite.attribute("hostname") && contains(attribute(first_case(root), "name"), " › "));
}

bool is_vitest(XmlNode root, XmlNode suite) {
  return is_named(root, "vitest tests") ||
         begins_with_attributes(suite, {"name", "timestamp", "hostname", "tests", "failures", "errors", "skipped"});
}

bool is_mocha(XmlNode root, XmlNode suite) {
  return is_named(root, "Mocha Tests") || is_named(suite, "Mocha Tests") || is_named(suite, "Root Suite");
}

bool is_node(XmlNode root, XmlNode /*suite*/) {
  const auto last = root.last_child();
  return last.type() == pugi::node_comment && trim(last.value()).starts_with("duration_ms ");
}

bool is_karma(XmlNode /*root*/, XmlNode suite) {
  return suite.child("properties").find_child_by_attribute("property", "name", "browser.fullName");
}

bool is_go(XmlNode /*root*/, XmlNode suite) {
  return suite.child("properties").find_child_by_attribute("property", "name", "go.version") ||
         begins_with_attributes(suite, {"name", "tests", "failures", "errors", "id", "hostname"});
}

bool is_nextest(XmlNode root, XmlNode /*suite*/) { return is_named(root, "nextest-run") || root.attribute("uuid"); }

bool is_googletest(XmlNode root, XmlNode /*suite*/) { return is_named(root, "AllTests"); }

bool is_catch2(XmlNode /*root*/, XmlNode suite) { return attribute(suite, "hostname") == "tbd"; }

bool is_ctest(XmlNode root, XmlNode suite) {
  const auto first = first_case(root);
  return root == suite && first.attribute("status") && is_named(first, attribute(first, "classname"));
}

bool is_surefire(XmlNode /*root*/, XmlNode suite) {
  return contains(attribute(suite, "xsi:noNamespaceSchemaLocation"), "-test-report");
}

bool is_gradle(XmlNode root, XmlNode suite) {
  const auto properties = suite.child("properties");
  return root == suite && suite.attribute("timestamp") && suite.attribute("hostname") && properties &&
         !properties.first_child();
}

// Runners whose titles are free text, and which write no retries.
bool has_free_titles(XmlNode root, XmlNode suite) {
  const auto first = first_case(root);
  return is_named(suite, "rspec") || attribute(first, "name").starts_with('[') ||
         is_named(first, attribute(first, "classname"));
}

bool is_any(XmlNode /*root*/, XmlNode /*suite*/) { return true; }

constexpr std::string_view rename = "Give each test its own name";
constexpr std::string_view split_up = "Upload each configuration by itself, with its own 'variant'";

using enum Format;
using enum Repeats;

// For JUnit XML, the first row that recognises a file reads it.
constexpr auto dialects = std::to_array<Dialect>({
    {"pytest", junit, attempts_in_place, split_up, is_pytest, review_pytest},
    {"Jest", junit, other_tests, "Set JEST_JUNIT_ADD_FILE_ATTRIBUTE=true, and give each test in a file its own title",
     is_jest, review_jest},
    {"Playwright", junit, attempts, "", is_playwright, review_playwright},
    {"Vitest", junit, other_tests, "Give each test in a file its own title", is_vitest, review_vitest},
    {"Mocha", junit, other_tests, "Give each test its own title, or its own describe()", is_mocha, review_mocha},
    {"node:test", junit, other_tests, "Give each test its own title, or its own describe()", is_node, review_node},
    {"Karma", junit, other_tests, "Give each test its own title", is_karma, review_karma},
    {"gotestsum", junit, attempts, "", is_go, review_go},
    {"nextest", junit, attempts, "", is_nextest, review_nextest},
    {"GoogleTest", junit, other_tests, rename, is_googletest, review_googletest},
    {"Catch2", junit, other_tests, rename, is_catch2, review_catch2},
    {"CTest", junit, other_tests, "Give each add_test() its own NAME", is_ctest, review_ctest},
    {"Surefire", junit, attempts_in_place, split_up, is_surefire, review_by_class},
    {"Gradle", junit, attempts_in_place, split_up, is_gradle, review_gradle},
    {"RSpec, Ginkgo and the like", junit, other_tests, rename, has_free_titles, review_unknown},
    {"JUnit XML", junit, attempts_in_place, split_up, is_any, review_unknown},
    {"VSTest", trx, other_tests, "Give each data row its own DisplayName"},
    {"NUnit", nunit, other_tests, "Give each case its own TestName"},
    {"xUnit.net", xunit, other_tests, "Give each theory row its own display name, and each framework its own upload"},
    {"TestNG", testng, attempts_in_place, "Give data provider values and factory instances a toString()"},
    {"deflake", native, attempts, ""},
    {"CTRF", ctrf, other_tests, "Have the reporter write filePath and suite, and give each test its own name"},
    {"go test", go, attempts, ""},
    {"TAP", tap, other_tests, "Give each test its own description"},
    {"pytest", pytest, attempts_in_place, split_up},
    {"unittest", unittest, attempts_in_place, split_up},
    {"totals", totals, attempts, ""},
});

}  // namespace

const Dialect& dialect_of(Format format) { return *std::ranges::find(dialects, format, &Dialect::format); }

const Dialect& junit_dialect_of(XmlNode root) {
  const auto suite = name_of(root) == "testsuite" ? root : child_named(root, "testsuite");
  return *std::ranges::find_if(
      dialects, [&](const Dialect& dialect) { return dialect.format == junit && dialect.recognises(root, suite); });
}

}  // namespace deflake::reports
