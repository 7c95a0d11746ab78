#include "reports/dialects/dialect.hpp"
#include "util/regex.hpp"

namespace deflake::reports {
namespace {

bool is_nextest(XmlNode root, XmlNode /*suite*/) { return is_named(root, "nextest-run") || root.attribute("uuid"); }

void fix_up_nextest(JunitFile& file) {
  static const RE2 cancelled{R"(signal \d+ \(SIG(?:TERM|INT|HUP)\))"};
  for (auto& entry : file.cases) {
    auto& last = entry.last;
    if (last.suite.empty()) last.suite = entry.path.substr(0, entry.path.find("@stress-"));
    const bool is_script = last.suite.starts_with("@setup-script:");
    if (is_script) entry.role = entry.failed() ? CaseRole::problem : CaseRole::count_only;
    if (attribute(entry.failure, "type") == "test abort" && finds(cancelled, last.message))
      entry.role = CaseRole::problem;
  }
}

}  // namespace

extern const JunitDialect nextest_dialect{{"nextest", Repeats::attempts, ""}, is_nextest, fix_up_nextest};

}  // namespace deflake::reports
