#include "reports/builder.hpp"
#include "reports/formats/shared/durations.hpp"
#include "reports/formats/shared/xml.hpp"

namespace deflake::reports {
namespace {

void read_test(XmlNode node, std::string_view assembly, Builder& out) {
  const auto result = attribute(node, "result");
  const auto outcome = result == "Pass"                       ? Outcome::passed
                       : is_among(result, {"Skip", "NotRun"}) ? Outcome::skipped
                                                              : Outcome::failed;
  const auto name = trim(attribute(node, "name"));
  const auto message = failure_text(node, "message");
  // A display name need not say which class it is in.
  const auto type = attribute(node, "type");
  const auto suite = join_present({assembly, name.starts_with(type) ? "" : type}, " > ");
  const auto selector = join_present({type, attribute(node, "method")}, ".");
  const auto trace = failure_text(node, "stack-trace");
  out.report().explains_exit_code |= outcome == Outcome::failed;
  out.add({.suite = suite,
           .name = name,
           .file = attribute(node, "source-file"),
           .selector = selector,
           .message = message,
           .trace = trace,
           .duration_ms = read_duration(attribute(node, "time")),
           .source = out.next_source(),
           .outcome = outcome});
}

void read_xunit_element(XmlNode node, std::string_view assembly, Builder& out) {
  const auto element = name_of(node);
  if (element == "test") return read_test(node, assembly, out);
  if (element == "error") {
    out.report().explains_exit_code = true;
    return out.problem(fmt::format("{} had an error of the kind {}", quote(assembly), quote(attribute(node, "type"))),
                       failure_text(node, "message"));
  }
  if (element == "assembly") assembly = base_name(attribute(node, "name"));
  if (!is_among(element, {"assemblies", "assembly", "collection", "class", "errors"})) return;
  for (const auto child : node) read_xunit_element(child, assembly, out);
}

void read_xunit(XmlNode root, Builder& out) {
  if (name_of(root) == "assembly" && !root.attribute("name") && !root.attribute("total")) {
    return out.refuse(Errc::unsupported, "it looks like a Maven assembly descriptor, not a test report");
  }
  read_xunit_element(root, {}, out);
}

}  // namespace

extern const Format xunit_format{
    .name = "xunit",
    .dialect = {"xUnit.net", Repeats::other_tests,
                "Give each theory row its own display name, and each framework its own upload"},
    .xml = {{"assemblies", "assembly"}, read_each_root<read_xunit>}};

}  // namespace deflake::reports
