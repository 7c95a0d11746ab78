#include "reports/builder.hpp"
#include "reports/formats/shared/durations.hpp"
#include "reports/formats/shared/xml.hpp"

namespace deflake::reports {
namespace {

Outcome nunit_outcome(XmlNode node) {
  const auto result = attribute(node, "result");
  if (equals_ignoring_case(attribute(node, "executed"), "false")) return Outcome::skipped;
  if (result.empty())
    return equals_ignoring_case(attribute(node, "success"), "true") ? Outcome::passed : Outcome::failed;
  if (is_among(result, {"Passed", "Success", "Warning"})) return Outcome::passed;
  if (is_among(result, {"Skipped", "Ignored", "Inconclusive", "NotRunnable"})) return Outcome::skipped;
  return Outcome::failed;
}

bool read_case(XmlNode node, std::string_view assembly, Builder& out) {
  const auto outcome = nunit_outcome(node);
  const auto name = trim(attribute(node, "name"));
  const auto message = failure_text(node, "message");
  const bool failed = outcome == Outcome::failed;
  // The tests of a fixture whose set-up failed are written as failed, though they never ran.
  if (failed && (name.empty() || attribute(node, "site") == "Parent")) {
    out.failed_entry("A fixture's set-up failed", message);
    return true;
  }
  // Version 2 has only the full name, and calls it the name.
  const auto full_name = node.attribute("fullname") ? attribute(node, "fullname") : name;
  auto fixture = full_name.ends_with(name) ? full_name.substr(0, full_name.size() - name.size()) : full_name;
  if (fixture.ends_with('.')) fixture.remove_suffix(1);
  const auto suite = join_present({assembly, fixture}, " > ");
  const auto trace = failure_text(node, "stack-trace");
  out.add({.suite = suite,
           .name = name,
           .selector = full_name,
           .message = message,
           .trace = trace,
           .duration_ms = read_duration(attribute(node, node.attribute("duration") ? "duration" : "time")),
           .source = out.next_source(),
           .outcome = outcome});
  return failed;
}

// Returns whether anything in it failed.
bool read_nunit_element(XmlNode node, std::string_view assembly, Builder& out) {
  const auto element = name_of(node);
  if (element == "test-case") return read_case(node, assembly, out);
  if (!is_among(element, {"test-run", "test-results", "test-suite", "results"})) return false;
  const auto name = attribute(node, "name");
  if (attribute(node, "type") == "Assembly" || (element == "test-suite" && to_lower(name).ends_with(".dll"))) {
    assembly = base_name(name);
  }
  bool explained = false;
  for (const auto child : node) explained |= read_nunit_element(child, assembly, out);
  const bool failed = (node.attribute("result") || node.attribute("success")) && nunit_outcome(node) == Outcome::failed;
  const bool own = is_among(attribute(node, "site"), {"SetUp", "TearDown"}) || attribute(node, "label") == "Cancelled";
  if (failed && (own || !explained)) {
    out.problem(fmt::format("The suite {} failed outside any test", quote(base_name(name))),
                failure_text(node, "message"));
  }
  return failed || explained;
}

void read_nunit(XmlNode root, Builder& out) {
  if (root.child("test-cases")) return out.refuse(Errc::unsupported, "it is an Allure 1 file. Upload the runner's own");
  out.report().explains_exit_code |= read_nunit_element(root, {}, out);
}

}  // namespace

extern const Format nunit_format{.name = "nunit",
                                 .dialect = {"NUnit", Repeats::other_tests, "Give each case its own TestName"},
                                 .xml = {{"test-run", "test-results", "test-suite"}, read_each_root<read_nunit>}};

}  // namespace deflake::reports
