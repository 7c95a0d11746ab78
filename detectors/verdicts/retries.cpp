#include "detectors/verdicts/retries.hpp"

namespace deflake::detectors {

TestNames names_of_tests(std::span<const Test> tests) {
  TestNames names;
  for (const auto& test : tests) names.emplace(test.suite, test.name);
  return names;
}

std::vector<Test> unsettled_tests(const Report& report) {
  const auto key_of = [](const Execution& test) { return std::array{test.name, test.suite, test.variant}; };
  std::map<std::array<std::string_view, 3>, const Execution*> failed;
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::failed) failed.emplace(key_of(test), &test);
  }
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::passed && !test.replayed) failed.erase(key_of(test));
  }
  std::vector<Test> tests;
  TestNames seen;
  for (const auto& [key, test] : failed) {
    const auto [name, is_new] = seen.insert(name_of_test(*test));
    if (is_new) tests.push_back({{}, name->first, name->second, std::string{test->file}, std::string{test->selector}});
  }
  return tests;
}

Doubts doubts_in(const RunAnswer& verdict, bool reran_whole_command) {
  Doubts doubts;
  if (!verdict.problems.empty()) return doubts;
  for (const auto& [test, failure, judgement] : verdict.failures) {
    const bool suspect = judgement.cause == Cause::new_flake && passed_only_alone(failure) && !reran_whole_command;
    if (!judgement.excused && !suspect && !verdict.run.ok) return {};
    doubts.whole_command |= suspect;
    if (judgement.attempts_to_settle > 0) doubts.to_rerun.emplace(test.suite, test.name);
  }
  return doubts;
}

int exit_code_of_gate(bool ok, int command_exit_code, int signal) {
  if (ok) return 0;
  return signal != 0 ? 128 + signal : command_exit_code != 0 ? command_exit_code : 1;
}

}  // namespace deflake::detectors
