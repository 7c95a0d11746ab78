#include "reports/junit.hpp"

#include "model/text.hpp"
#include "reports/durations.hpp"

namespace deflake::reports {
namespace {

void add_failure(Execution execution, XmlNode failure, Builder& out) {
  const auto trace = text_of(failure) + text_of(failure.child("stackTrace"));
  execution.outcome = Outcome::failed;
  execution.message = attribute(failure, "message");
  execution.trace = trace;
  out.add(execution);
}

void read_case(XmlNode node, Builder& out) {
  Execution execution{
      .suite = attribute(node, "classname"), .name = attribute(node, "name"), .file = attribute(node, "file")};
  if (execution.suite.empty()) execution.suite = attribute(node.parent(), "name");
  for (const auto child : node) {
    if (name_of(child) == "flakyFailure" || name_of(child) == "flakyError") add_failure(execution, child, out);
  }
  execution.duration_ms = read_duration(attribute(node, "time"));
  if (const auto failure = node.child("failure") ? node.child("failure") : node.child("error")) {
    out.report().explains_exit_code = true;
    add_failure(execution, failure, out);
  } else {
    if (node.child("skipped")) execution.outcome = Outcome::skipped;
    out.add(execution);
  }
  for (const auto child : node) {
    if (name_of(child) == "rerunFailure" || name_of(child) == "rerunError") add_failure(execution, child, out);
  }
}

void read_element(XmlNode node, Builder& out) {
  const auto name = name_of(node);
  if (name == "testcase") return read_case(node, out);
  if (name == "error" || name == "failure") {
    return out.problem(fmt::format("Suite {} failed", quote(attribute(node.parent(), "name"))),
                       attribute(node, "message"));
  }
  if (name != "testsuites" && name != "testsuite") return;
  for (const auto child : node) read_element(child, out);
}

}  // namespace

void read_junit(const XmlDocument& document, Builder& out) {
  for (const auto root : document.roots()) {
    if (!name_of(root).starts_with("testsuite") && name_of(root) != "testcase") {
      return out.refuse(Errc::unsupported,
                        fmt::format("its root element is {}, so it is no JUnit report", quote(name_of(root))));
    }
    read_element(root, out);
  }
}

}  // namespace deflake::reports
