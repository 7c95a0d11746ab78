#include "reports/junit_reviews.hpp"

#include <algorithm>
#include <set>

#include "model/ids.hpp"
#include "reports/go.hpp"
#include "reports/twins.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::reports {
namespace {

using Role = JunitCase::Role;

// Whether a suite's name adds nothing to the class, or differs from one run to the next.
bool says_nothing(std::string_view label, std::string_view classname) {
  static const RE2 dull{
      R"((?i)^(?:(?:(?:all|unit|junit|my|main|root|default|test|tests|suite|suites|results?|report|rspec|nosetests))"
      R"([ _.-]*)*(?:(?:shard|worker|batch|chunk|attempt|retry)[ _#-]*[\d/]+)?|.|(?:/|[a-z]:\\).*)$)"};
  return contains(classname, label) || finds(dull, label);
}

std::string suite_of_unknown(std::string_view path, std::string_view classname) {
  static const RE2 timestamp{R"([ _-]*(?:\d{14}|\d{4}-\d\d-\d\d[T _][\d:.-]+Z?|[[:xdigit:]]{8}-[[:xdigit:]-]{27}))"};
  std::string labels{path};
  RE2::GlobalReplace(&labels, timestamp, "");
  std::vector<std::string_view> parts;
  for (std::string_view rest = labels; !rest.empty();) {
    const auto label = rest.substr(0, rest.find(path_separator));
    rest.remove_prefix(std::min(rest.size(), label.size() + path_separator.size()));
    if (classname.empty() ? !label.empty() : !says_nothing(label, classname)) parts.push_back(label);
  }
  if (!classname.empty()) parts.push_back(classname);
  return join(parts, path_separator);
}

std::string_view browser_of(XmlNode suite) {
  static const RE2 browser{R"((?i)^(?:mobile |google |microsoft )?(?:chrom(?:e|ium)|firefox|webkit|safari|edge)$)"};
  const auto host = attribute(suite, "hostname");
  return !host.empty() && finds(browser, host) ? host : std::string_view{};
}

}  // namespace

void review_unknown(JunitFile& file) {
  XmlNode suite;
  std::string_view classname;
  std::string_view spelled;
  std::string_view browser;
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (last.suite == last.name) last.suite = {};
    if (entry.suite() != suite || last.suite != classname) {
      suite = entry.suite();
      classname = last.suite;
      spelled = entry.path == classname ? classname : file.text.keep(suite_of_unknown(entry.path, classname));
      browser = browser_of(suite);
    }
    last.suite = spelled;
    last.variant = browser;
    // One name at two places in the source is two tests.
    if (!last.file.empty()) last.source ^= source_of(join_present({last.file, attribute(entry.node, "line")}, ":"));
  }
}

void review_by_class(JunitFile& file) {
  auto unique = any_source;
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (last.suite.empty()) last.suite = entry.path;
    // JUnit 5 names a parameter set "[1] 5", without its method, so two methods' may be the same.
    if (last.name.starts_with('[')) last.source = --unique;
    // Surefire names a failure of the class's own set-up after the class.
    if (entry.failed() && last.name == last.suite && contains(last.name, ".")) entry.role = Role::problem;
  }
}

void review_googletest(JunitFile& file) {
  review_by_class(file);
  for (auto& entry : file.cases) {
    // Before 1.11, GTEST_SKIP() wrote no <skipped>. The file's counters have it as a pass, but it proves nothing.
    const bool skipped = attribute(entry.node, "result") == "skipped";
    if (skipped && entry.last.outcome == Outcome::passed) entry.role = Role::count_only;
  }
}

void review_gradle(JunitFile& file) {
  review_by_class(file);
  file.cacheable = true;
  std::set<TestKey> passed;
  std::for_each(file.cases.rbegin(), file.cases.rend(), [&](JunitCase& entry) {
    if (entry.last.outcome == Outcome::passed) passed.insert(key_of(entry.last));
    entry.retried_away = entry.failed() && passed.contains(key_of(entry.last));
  });
}

void review_nextest(JunitFile& file) {
  static const RE2 cancelled{R"(signal \d+ \(SIG(?:TERM|INT|HUP)\))"};
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (last.suite.empty()) last.suite = entry.path.substr(0, entry.path.find("@stress-"));
    const bool is_script = last.suite.starts_with("@setup-script:");
    if (is_script) entry.role = entry.failed() ? Role::problem : Role::count_only;
    if (attribute(entry.failure, "type") == "test abort" && finds(cancelled, last.message)) entry.role = Role::problem;
  }
}

void review_catch2(JunitFile& file) {
  static const RE2 fatal{R"((?m)^\s*SIG[A-Z]+ - |due to a fatal error condition)"};
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (!entry.failure) continue;
    if (finds(fatal, last.trace)) {
      file.out.problem(fmt::format("The test program crashed in {}, so later tests did not run", quote(last.name)));
    } else if (contains(attribute(entry.node.child("skipped"), "message"), "tagged with !")) {
      last.outcome = Outcome::skipped;
    }
  }
}

void review_ctest(JunitFile& file) {
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    last.suite = {};
    const auto reason = attribute(entry.node.child("skipped"), "message");
    // CTest fails the run for a test that it could not start, yet writes it as skipped.
    if (!reason.empty() && !reason.starts_with("SKIP_") && reason != "Disabled") {
      last.outcome = Outcome::failed;
      last.message = reason;
      entry.role = Role::problem;
    } else if (entry.failed()) {
      if (last.message == "Failed") last.message = {};
      last.trace = file.text.keep(text_of(entry.node.child("system-out")));
    }
  }
}

void review_go(JunitFile& file) {
  std::vector<Execution*> tests;
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    // gotestsum and go-junit-report invent these for a package that failed by itself.
    if (entry.failed() && (last.suite.empty() || last.name == "Failure")) entry.role = Role::problem;
    last.suite = entry.path;
    if (entry.failed()) {
      if (last.message == "Failed") last.message = {};
      last.trace = file.text.keep(without_go_framing(last.trace));
      if (entry.role == Role::test) check_for_go_crash(last, file.out);
    }
    tests.push_back(&last);
  }
  for (const auto index : find_go_mirrors(tests)) file.cases[index].role = Role::count_only;
}

}  // namespace deflake::reports
