#include <set>

#include "reports/dialects/dialect.hpp"
#include "reports/dialects/node.hpp"

namespace deflake::reports {
namespace {

// A full path names the machine, so it stays out of a test's identity.
std::string_view if_relative(std::string_view path) {
  return path.starts_with('/') || (path.size() > 1 && path[1] == ':') ? std::string_view{} : path;
}

// A suite that begins with a file is the same on Windows.
std::string with_slashes(std::string_view suite) {
  static const RE2 script{R"(^([^"<>|]*\\[^"<>|]*\.(?:[cm]?[jt]sx?|vue|svelte))(?:$| > ))"};
  const auto file = groups<1>(script, suite);
  return file ? replace_all(file->front(), "\\", "/").append(suite.substr(file->front().size())) : std::string{suite};
}

template <void (*FixUp)(JunitFile& file)>
void on_any_system(JunitFile& file) {
  FixUp(file);
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (contains(last.file, "\\")) last.file = file.text.keep(replace_all(last.file, "\\", "/"));
    if (!contains(last.suite, "\\")) continue;
    const auto before = std::exchange(last.suite, file.text.keep(with_slashes(last.suite)));
    file.out.report().respells_into_known |= before != last.suite;
  }
  file.out.report().respellings.insert(with_slashes);
}

// Vitest writes a test that it never came to, after a dead worker or a bail, as passed in no time. Tests of
// types take none either.
bool never_ran(const JunitCase& entry, bool has_failures) {
  return entry.last.outcome == Outcome::passed && !contains(entry.path, "-d.") &&
         attribute(entry.node, "time") == "0" && (has_failures || attribute(entry.suite(), "time") == "0");
}

// A test that has subtests is written as a suite, which cannot show its own failure. Only the comments at the end
// count it, along with each parent of a failed test.
bool hides_a_failed_parent(const JunitFile& file) {
  static const RE2 count{R"(^ *(?:fail|cancelled) (\d{1,9}) *$)"};
  std::int64_t claimed = 0;
  for (const auto node : file.root) {
    const auto found = node.type() == pugi::node_comment ? groups<1>(count, node.value()) : std::nullopt;
    if (found) claimed += parse_integer(found->front()).value_or(0);
  }
  std::set<XmlNode> shown;
  for (const auto& entry : file.cases) {
    for (auto node = entry.node; entry.failed() && node && node != file.root; node = node.parent()) shown.insert(node);
  }
  return claimed > std::ssize(shown);
}

bool is_jest(XmlNode root, XmlNode suite) {
  return is_named(root, "jest tests") ||
         begins_with_attributes(suite, {"name", "errors", "failures", "skipped", "timestamp", "time", "tests"});
}

void fix_up_jest(JunitFile& file) {
  std::string_view unloaded;
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (last.suite == "Test suite failed to run") {
      entry.role = last.name == unloaded ? CaseRole::absent : CaseRole::problem;  // It is written twice.
      unloaded = last.name;
      continue;
    }
    if (entry.failed() && last.name.starts_with("Test execution failure:")) entry.role = CaseRole::problem;
    const auto title = entry.path == "undefined" ? std::string_view{} : entry.path;
    const auto scope = if_relative(last.file).empty() ? title : last.file;
    const bool repeated = contains(last.name, last.suite) || last.suite == scope;
    last.suite = repeated ? scope : file.text.keep(join_present({scope, last.suite}, path_separator));
    const auto invocations = parse_integer(entry.property("invocations")).value_or(1);
    entry.hidden_failures = static_cast<std::int32_t>(std::clamp<std::int64_t>(invocations, 1, INT32_MAX) - 1);
  }
}

bool is_vitest(XmlNode root, XmlNode suite) {
  return is_named(root, "vitest tests") ||
         begins_with_attributes(suite, {"name", "timestamp", "hostname", "tests", "failures", "errors", "skipped"});
}

void fix_up_vitest(JunitFile& file) {
  std::set<std::pair<std::string_view, std::string_view>> names;
  if (std::ranges::any_of(file.cases, &JunitCase::failed)) {
    for (const auto& entry : file.cases) names.emplace(entry.path, entry.last.name);
  }
  const auto is_describe = [&](const JunitCase& entry) {
    const auto prefix = fmt::format("{} > ", entry.last.name);
    const auto next = names.lower_bound({entry.path, prefix});
    return next != names.end() && next->first == entry.path && next->second.starts_with(prefix);
  };
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (last.suite.empty()) last.suite = entry.path;
    if (last.file.empty()) last.file = last.suite;
    if (entry.failed() && (last.name == last.file || entry.path == "vitest unhandled errors" || is_describe(entry))) {
      entry.role = CaseRole::problem;
    } else if (never_ran(entry, !names.empty())) {
      entry.role = CaseRole::count_only;
      file.out.problem(fmt::format("Vitest lacks results for {}: it bailed out, or its worker died", quote(last.file)));
    }
  }
}

bool is_mocha(XmlNode root, XmlNode suite) {
  return is_named(root, "Mocha Tests") || is_named(suite, "Mocha Tests") || is_named(suite, "Root Suite");
}

void fix_up_mocha(JunitFile& file) {
  // Cypress names the spec only on the "Root Suite" that comes before its other suites.
  std::map<XmlNode, std::string_view> files;
  std::string_view current;
  for (const auto suite : file.root.children("testsuite")) {
    if (suite.attribute("file") || attribute(suite, "name") == "Root Suite") current = attribute(suite, "file");
    files[suite] = current;
  }
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (entry.suite() == file.root) {  // Mocha's own xunit reporter: the classname is the describe.
      last.selector = file.text.keep(join_present({last.suite, last.name}, " "));
      continue;
    }
    if (last.file.empty()) last.file = files[entry.suite()];
    // The name is the full title and the classname its end, unless an option swapped them.
    const bool swapped = !last.name.ends_with(last.suite);
    last.selector = swapped ? last.suite : last.name;
    const auto describe = swapped ? last.suite : entry.path == "Root Suite" ? std::string_view{} : entry.path;
    const auto spec = if_relative(last.file);
    last.suite = file.text.keep(join_present({spec, spec.empty() || swapped ? describe : ""}, path_separator));
  }
}

bool is_node(XmlNode root, XmlNode /*suite*/) {
  const auto last = root.last_child();
  return last.type() == pugi::node_comment && trim(last.value()).starts_with("duration_ms ");
}

void fix_up_node(JunitFile& file) {
  const auto unescaped = [&](std::string_view text) {
    return contains(text, "&quot;") ? file.text.keep(replace_all(text, "&quot;", "\"")) : text;
  };
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    last.suite = unescaped(entry.path);
    last.name = unescaped(last.name);
    if (attribute(entry.node.child("skipped"), "type") == "todo") last.outcome = Outcome::skipped;
    if (is_node_file(last)) {
      entry.role = entry.failed() ? CaseRole::problem : CaseRole::count_only;
      if (!entry.failed()) file.out.warn(warning_of_node_file(last.name));
    } else if (entry.failed() && is_node_hook_failure(attribute(entry.failure, "type"))) {
      entry.role = CaseRole::problem;
    }
  }
  if (hides_a_failed_parent(file))
    file.out.problem("A test that has subtests failed by itself. --test-reporter=tap shows which");
}

bool is_karma(XmlNode /*root*/, XmlNode suite) { return property_named(suite, "browser.fullName"); }

void fix_up_karma(JunitFile& file) {
  static const RE2 version{R"([ _]\d+(?:[._]\d+)+)"};
  for (auto& entry : file.cases) {
    std::string browser{entry.path};
    RE2::GlobalReplace(&browser, version, "");
    auto& last = entry.last;
    last.variant = file.text.keep(browser);
    // The classname begins with the browser, spelled with underscores.
    if (const auto end = last.suite.find(")."); end != std::string_view::npos) last.suite.remove_prefix(end + 2);
  }
}

bool is_playwright(XmlNode root, XmlNode suite) {
  return begins_with_attributes(root, {"id", "name", "tests", "failures", "skipped", "errors"}) ||
         (suite.attribute("hostname") && contains(attribute(first_case(root), "name"), " › "));
}

void fix_up_playwright(JunitFile& file) {
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (last.suite.empty()) last.suite = entry.path;
    last.file = last.suite;
    last.variant = attribute(entry.suite(), "hostname");
    // test.fail() that failed as expected looks like a pass.
    const auto expected = property_named(entry.node, "fail");
    if (expected && !entry.failed()) last.outcome = Outcome::skipped;
    // Older versions give only the test's location as the message. The error follows the text's heading.
    static const RE2 location{R"(^\S+:\d+:\d+ )"};
    if (!entry.failed() || !finds(location, last.message)) continue;
    auto text = trim(last.trace);
    take_line(text);
    text = trim(text);
    last.message = text.substr(0, text.find("\n\n"));
  }
}

}  // namespace

extern const JunitDialect jest_dialect{
    {"Jest", Repeats::other_tests,
     "Set JEST_JUNIT_ADD_FILE_ATTRIBUTE=true, and give each test in a file its own title"},
    is_jest,
    on_any_system<fix_up_jest>};
extern const JunitDialect vitest_dialect{{"Vitest", Repeats::other_tests, "Give each test in a file its own title"},
                                         is_vitest,
                                         on_any_system<fix_up_vitest>};
extern const JunitDialect mocha_dialect{
    {"Mocha", Repeats::other_tests, "Give each test its own title, or its own describe()"},
    is_mocha,
    on_any_system<fix_up_mocha>};
extern const JunitDialect node_dialect{
    {"node:test", Repeats::other_tests, "Give each test its own title, or its own describe()"}, is_node, fix_up_node};
extern const JunitDialect karma_dialect{
    {"Karma", Repeats::other_tests, "Give each test its own title"}, is_karma, fix_up_karma};
extern const JunitDialect playwright_dialect{
    {"Playwright", Repeats::attempts, ""}, is_playwright, on_any_system<fix_up_playwright>};

}  // namespace deflake::reports
