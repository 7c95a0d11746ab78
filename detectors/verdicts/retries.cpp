#include "detectors/verdicts/retries.hpp"

#include "detectors/runs/results.hpp"
#include "detectors/verdicts/conclusion.hpp"

namespace deflake::detectors {

namespace {

using Place = std::array<std::string_view, 4>;
using FirstFailures = std::map<Place, const Execution*>;

Place place_of(const Execution& test) { return {test.name, test.suite, test.folder, test.variant}; }

FirstFailures never_passed_in(const Report& report) {
  FirstFailures failed;
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::failed) failed.emplace(place_of(test), &test);
  }
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::passed && !test.replayed) failed.erase(place_of(test));
  }
  return failed;
}

// Each once, in whatever variants it failed.
std::vector<Test> tests_of(const FirstFailures& failures) {
  std::vector<Test> tests;
  for (const auto& [place, test] : failures) {
    if (!tests.empty() && tests.back().name == test->name && tests.back().suite == test->suite &&
        tests.back().folder == test->folder)
      continue;
    tests.push_back(test_of(*test));
  }
  return tests;
}

}  // namespace

Test test_of(const Execution& test) {
  return {{},
          std::string{test.suite},
          std::string{test.name},
          std::string{test.file},
          std::string{test.selector},
          std::string{test.folder}};
}

TestNames names_of_tests(std::span<const Test> tests) {
  TestNames names;
  for (const auto& test : tests) names.emplace(test.suite, test.name);
  return names;
}

std::vector<Test> unsettled_tests(const Report& report) { return tests_of(never_passed_in(report)); }

bool fails_otherwise_alone(const Report& report) {
  const auto unsettled = never_passed_in(report);
  const auto texts = read_failure_texts(report);
  return std::ranges::any_of(texts, [&](const auto& text) {
    const auto first = unsettled.find(place_of(*text.first));
    return text.first->isolated && first != unsettled.end() && !first->second->isolated &&
           texts.at(first->second).signature.id != text.second.signature.id;
  });
}

Doubts doubts_in(const RunAnswer& verdict, bool reran_whole_command) {
  if (!problems_beyond_proofs(verdict).empty()) return {};
  // Its only problems are missing proofs, which are stated once its failures no longer block.
  Doubts doubts{.needs_success = !verdict.problems.empty()};
  for (const auto& [test, failure, judgement] : verdict.failures) {
    const bool suspect = judgement.missing == Proof::proven_retry && passed_only_alone(failure) && !reran_whole_command;
    const bool may_pass = judgement.attempts_to_settle > 0;
    const bool blocks = !judgement.excused && !verdict.run.ok && !doubts.needs_success;
    if (blocks && !suspect && !may_pass) return {};
    doubts.whole_command |= suspect;
    doubts.is_red_meanwhile |= blocks && may_pass;
    if (may_pass && (judgement.excused || blocks)) doubts.to_rerun.emplace(test.suite, test.name);
  }
  return doubts;
}

bool is_worth_vetting(const RunAnswer& verdict) {
  const auto cannot_be_cleared = [](const DoorFinding& finding) {
    return finding.blocks() && finding.passes_needed == 0;
  };
  const auto blocks = [&](const JudgedFailure& judged) {
    return !judged.judgement.excused && judged.judgement.cause != Cause::new_flake;
  };
  const auto is_the_doors = [](const std::string& problem) { return problem == stopped_at_the_door; };
  return verdict.run.ok ||
         (std::ranges::all_of(verdict.problems, is_the_doors) &&
          std::ranges::none_of(verdict.findings, cannot_be_cleared) && std::ranges::none_of(verdict.failures, blocks));
}

std::vector<Test> tests_to_leave_out(const Report& report, const RunAnswer& verdict) {
  TestNames flakes;
  for (const auto& [test, failure, judgement] : verdict.failures) {
    if (judgement.cause == Cause::flaky || judgement.cause == Cause::known_flake) flakes.emplace(test.suite, test.name);
  }
  FirstFailures failed;
  FirstFailures left_out;
  for (const auto& test : report.executions) {
    if (test.outcome != Outcome::failed || test.isolated) continue;
    const bool is_first = failed.emplace(place_of(test), &test).second;
    if (!is_first || !flakes.contains(name_of_test(test))) left_out.emplace(place_of(test), &test);
  }
  return tests_of(left_out);
}

int exit_code_of_gate(bool ok, int command_exit_code, int signal) {
  if (ok) return 0;
  return signal != 0 ? 128 + signal : command_exit_code != 0 ? command_exit_code : 1;
}

}  // namespace deflake::detectors
