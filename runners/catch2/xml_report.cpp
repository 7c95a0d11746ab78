#include "runners/catch2/xml_report.hpp"

#include <pugixml.hpp>

#include "runners/native_report.hpp"
#include "runners/test_programs.hpp"
#include "util/regex.hpp"

namespace deflake::runners::catch2 {
namespace {

std::string text_in(pugi::xml_node node, const char* child) { return std::string{trim(node.child_value(child))}; }

std::string message_of(pugi::xml_node node) {
  const std::string_view kind = node.name();
  if (is_among(kind, {"Exception", "Failure", "FatalErrorCondition"})) return std::string{trim(node.child_value())};
  if (kind != "Expression" || node.attribute("success").as_bool()) return "";
  const auto thrown = text_in(node, "Exception");
  return fmt::format("{}( {} ) {}", node.attribute("type").value(), text_in(node, "Original"),
                     thrown.empty() ? "with expansion: " + text_in(node, "Expanded") : "threw: " + thrown);
}

void add_failures(pugi::xml_node within, const std::string& sections, NativeReport::Entry& entry) {
  for (const auto node : within) {
    if (std::string_view{node.name()} == "Section")
      add_failures(node, sections + node.attribute("name").value() + ": ", entry);
    if (std::string_view{node.name()} == "Info") entry.trace += fmt::format("{}\n", trim(node.child_value()));
    const auto message = message_of(node);
    if (message.empty()) continue;
    entry.message = join_present({entry.message, sections + message}, "\n");
    entry.trace += fmt::format("{}:{}: {}{}\n", source_path(node.attribute("filename").value()),
                               node.attribute("line").value(), sections, message);
  }
}

NativeReport::Entry entry_of(pugi::xml_node test, const std::string& suite) {
  static const RE2 may_fail{R"(\[!(?:mayfail|shouldfail)\])"};
  const auto result = test.child("OverallResult");
  NativeReport::Entry entry{suite, test.attribute("name").value()};
  entry.file = source_path(test.attribute("filename").value());
  entry.definition = std::to_string(test.offset_debug());
  if (const auto seconds = result.attribute("durationInSeconds")) entry.seconds = seconds.as_double();
  add_failures(test, "", entry);
  if (result.attribute("success").as_bool()) {
    if (result.attribute("skips").as_int() > 0 || !entry.message.empty()) entry.outcome = Outcome::skipped;
    return entry;
  }
  entry.outcome = Outcome::failed;
  if (entry.message.empty() && finds(may_fail, test.attribute("tags").value()))
    entry.message = "It passed, and should fail";
  entry.trace = join_present({trim(entry.trace), text_in(result, "StdOut"), text_in(result, "StdErr")}, "\n");
  if (entry.trace.empty()) entry.trace = entry.message;
  return entry;
}

// From 3.9 on it shuffles unless it is told not to, and its report does not say which.
bool is_in_written_order(pugi::xml_node group) {
  std::map<std::string_view, int> last_lines;
  std::string_view last_file;
  for (const auto test : group.children("TestCase")) {
    const std::string_view file = test.attribute("filename").value();
    const int line = test.attribute("line").as_int();
    if (std::exchange(last_file, file) != file && last_lines.contains(file)) return false;
    if (std::exchange(last_lines[file], line) > line) return false;
  }
  return true;
}

}  // namespace

std::string native_report_of(const std::string& xml, std::string_view order, Account& account) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());  // What stands before a cut is still read.
  const auto root = document.document_element();
  const auto group = root.child("Group") ? root.child("Group") : root;  // Only version 2 has one.
  // As its JUnit XML names the suite of a test that has no fixture.
  const auto suite = fmt::format("{}.global", program_name(root.attribute("name").value()));
  NativeReport report;
  for (const auto test : group.children("TestCase")) {
    if (test.child("OverallResult")) report.entries.push_back(entry_of(test, suite));
    if (!test.child("OverallResult") || test.find_node([](auto node) { return contains(node.name(), "FatalError"); }))
      report.problems.push_back("The test program crashed in " + quote(test.attribute("name").value()));
  }
  const auto totals = root.child("OverallResults");
  if (!totals && report.problems.empty()) report.problems.emplace_back("The test program ended before its last test");
  // It exits with the number of failed assertions, and in later versions with 42.
  account.failure_codes = {totals.attribute("failures").as_int(), 42};
  const auto seed =
      root.attribute("rng-seed") ? root.attribute("rng-seed") : root.child("Randomness").attribute("seed");
  if (order.starts_with("rand") || (order.empty() && group == root && !is_in_written_order(group)))
    account.seeds[SeedKind::order] = seed.as_llong();
  return report.text();
}

}  // namespace deflake::runners::catch2
