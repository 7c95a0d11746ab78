#include "runners/gtest/json_report.hpp"

#include <nlohmann/json.hpp>

#include "runners/native_report.hpp"

namespace deflake::runners::gtest {
namespace {

using nlohmann::json;

NativeReport::Entry entry_of(const json& test) {
  NativeReport::Entry entry{test.value("classname", ""), test.value("name", "")};
  entry.file = test.value("file", "");
  const auto time = test.value("time", "");  // Such as "0.25s".
  entry.seconds = parse_number(time.substr(0, time.find('s')));
  if (test.value("status", "") != "RUN" || test.value("result", "") == "SKIPPED") entry.outcome = Outcome::skipped;
  Words failures;
  for (const auto& failure : test.value("failures", json::array())) failures.push_back(failure.value("failure", ""));
  if (failures.empty()) return entry;
  entry.outcome = Outcome::failed;
  entry.message = failures.front();
  entry.trace = join(failures, "\n");
  return entry;
}

}  // namespace

Words native_report_of(std::string_view written) {
  NativeReport report;
  try {
    const auto given = json::parse(written);
    for (const auto& suite : given.at("testsuites")) {
      for (const auto& test : suite.value("testsuite", json::array())) {
        if (!test.value("name", "").empty()) {
          report.entries.push_back(entry_of(test));
        } else if (test.contains("failures")) {
          report.problems.emplace_back("GoogleTest failed outside any test");
        }
      }
    }
  } catch (const json::exception&) {
    report.problems.emplace_back("GoogleTest's JSON report could not be read");
  }
  return {report.text()};
}

}  // namespace deflake::runners::gtest
