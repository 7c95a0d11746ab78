#include "client/evidence.hpp"

#include <map>

#include <nlohmann/json.hpp>

#include "reports/builder.hpp"
#include "reports/twins.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

std::string dump(const nlohmann::json& json) { return json_text(json); }

}  // namespace

std::set<TestName> names_of_tests(const std::vector<Test>& tests) {
  std::set<TestName> names;
  for (const auto& test : tests) names.emplace(test.suite, test.name);
  return names;
}

std::vector<Test> unsettled_tests(const Report& report) {
  std::map<reports::TestKey, const Execution*> failed;
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::failed) failed.emplace(reports::key_of(test), &test);
  }
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::passed && !test.replayed) failed.erase(reports::key_of(test));
  }
  std::vector<Test> tests;
  std::set<TestName> seen;
  for (const auto& [key, test] : failed) {
    if (seen.insert(name_of_test(*test)).second) {
      tests.push_back({{},
                       std::string{test->suite},
                       std::string{test->name},
                       std::string{test->file},
                       std::string{test->selector}});
    }
  }
  return tests;
}

std::size_t Evidence::add(const Report& report, bool isolated, const std::set<TestName>* tests) {
  const auto before = results_.size();
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::skipped || test.replayed || (tests != nullptr && !tests->contains(name_of_test(test))))
      continue;
    nlohmann::json result{{"name", test.name}, {"status", test.outcome == Outcome::passed ? "passed" : "failed"}};
    for (const auto& [key, text] : {std::pair{"suite", test.suite},
                                    {"variant", test.variant},
                                    {"file", test.file},
                                    {"selector", test.selector},
                                    {"message", test.message},
                                    {"trace", test.trace}}) {
      if (!text.empty()) result[key] = text;
    }
    if (test.duration_ms != unknown_duration) result["duration"] = test.duration_ms / 1000.0;
    if (isolated) result["isolated"] = true;
    results_.push_back(dump(result));
  }
  return results_.size() - before;
}

void Evidence::add_problem(const std::string& problem) { reports::add_note(problems_, problem); }

File Evidence::file() const {
  return {"deflake.json", fmt::format(R"({{"retries": true, "problems": {}, "results": [{}]}})", dump(problems_),
                                      join(results_, ",\n"))};
}

}  // namespace deflake::cli
