#include "runners/doctest/xml_report.hpp"

#include <pugixml.hpp>

#include "runners/native_report.hpp"
#include "runners/test_programs.hpp"

namespace deflake::runners::doctest {
namespace {

std::string suite_of(pugi::xml_node test, std::string_view named) {
  return join_present({base_name(test.attribute("filename").value()), named}, " > ");
}

std::string message_of(pugi::xml_node node) {
  const std::string_view kind = node.name();
  if (kind == "Exception") return fmt::format("It threw: {}", trim(node.child_value()));
  if (std::string_view{node.attribute("type").value()}.starts_with("WARN")) return "";
  if (kind == "Message") return std::string{trim(node.child_value("Text"))};
  if (kind != "Expression" || node.attribute("success").as_bool()) return "";
  return fmt::format("{}( {} ) {}", node.attribute("type").value(), trim(node.child_value("Original")),
                     join_present({trim(node.child_value("Expanded")), trim(node.child_value("Exception"))}, ", "));
}

void add_failures(pugi::xml_node within, const std::string& subcases, NativeReport::Entry& entry) {
  for (const auto node : within) {
    if (std::string_view{node.name()} == "SubCase")
      add_failures(node, subcases + node.attribute("name").value() + ": ", entry);
    const auto message = message_of(node);
    if (message.empty()) continue;
    entry.message = join_present({entry.message, subcases + message}, "\n");
    entry.trace += fmt::format("{}:{}: {}{}\n", entry.file, node.attribute("line").value(), subcases, message);
    for (const auto info : node.children("Info")) entry.trace += fmt::format("{}\n", trim(info.child_value()));
  }
}

NativeReport::Entry entry_of(pugi::xml_node test) {
  const auto result = test.child("OverallResultsAsserts");
  NativeReport::Entry entry{suite_of(test, test.parent().attribute("name").value()), test.attribute("name").value()};
  entry.file = source_path(test.attribute("filename").value());
  entry.definition = std::to_string(test.offset_debug());
  if (const auto seconds = result.attribute("duration")) entry.seconds = seconds.as_double();
  add_failures(test, "", entry);
  if (!result.attribute("test_case_success").as_bool(result.attribute("failures").as_int() == 0)) {
    entry.outcome = Outcome::failed;
    if (entry.message.empty()) entry.trace = entry.message = "It took too long, or should have failed";
  } else if (!entry.message.empty()) {
    entry.outcome = Outcome::skipped;
  }
  return entry;
}

}  // namespace

std::string native_report_of(const std::string& xml, Account& account) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());  // What stands before a cut is still read.
  const auto root = document.document_element();
  NativeReport report;
  for (const auto suite : root.children("TestSuite")) {
    for (const auto test : suite.children("TestCase")) {
      if (test.attribute("skipped").as_bool()) continue;  // So is every test that a filter leaves out.
      const bool crashed = test.find_node([](auto node) { return node.attribute("crash").as_bool(); });
      if (test.child("OverallResultsAsserts")) report.entries.push_back(entry_of(test));
      if (crashed || !test.child("OverallResultsAsserts"))
        report.problems.push_back("The test program crashed in " + quote(test.attribute("name").value()));
    }
  }
  if (!root.child("OverallResultsTestCases") && report.problems.empty())
    report.problems.emplace_back("The test program ended before its last test");
  const auto options = root.child("Options");
  if (account.finished != false) account.finished = options.attribute("abort_after").as_int() == 0;
  if (std::string_view{options.attribute("order_by").value()} == "rand")
    account.seeds[SeedKind::order] = options.attribute("rand_seed").as_llong();
  return report.text();
}

std::optional<std::vector<Test>> listed_tests(const std::string& xml) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  if (!document.document_element().child("OverallResultsTestCases")) return std::nullopt;
  std::vector<Test> tests;
  for (const auto test : document.document_element().children("TestCase"))
    tests.push_back({{}, suite_of(test, test.attribute("testsuite").value()), test.attribute("name").value()});
  return tests;
}

}  // namespace deflake::runners::doctest
