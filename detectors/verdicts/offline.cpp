#include "detectors/verdicts/offline.hpp"

#include "detectors/flakes/flakes.hpp"
#include "detectors/runs/results.hpp"
#include "detectors/runs/signature.hpp"
#include "detectors/trunk/on_trunk.hpp"
#include "detectors/verdicts/run_health.hpp"
#include "detectors/verdicts/verdict.hpp"

namespace deflake::detectors {
namespace {

Judgement judge_by_list(const Run& run, const Test& test, const Failure& failure,
                        std::span<const ClientList::Entry> entries, const ClientList& list) {
  FailureFacts facts{.run = run, .failure = failure, .never_disable = list.settings.protects(test)};
  for (const auto& entry : entries) {
    const auto& listing = entry.listing;
    const bool exact = listing.match == Match::exact;
    if (exact ? listing.test.suite != test.suite || listing.test.name != test.name : !listing.matches(test)) continue;
    facts.listings.push_back(listing);
    if (exact && list.signature_version == signature_version) facts.flake = entry.flake;
  }
  return judge(facts, list.settings);
}

// Ids that hold within this report alone.
std::vector<TestId> number_tests(const Report& report) {
  std::map<std::pair<std::string_view, std::string_view>, TestId> numbers;
  std::vector<TestId> ids;
  ids.reserve(report.executions.size());
  for (const auto& test : report.executions)
    ids.push_back(numbers.try_emplace({test.suite, test.name}, std::ssize(numbers) + 1).first->second);
  return ids;
}

}  // namespace

RunAnswer judge_offline(const Run& run, const Report& report, const ClientList& list) {
  RunAnswer answer{.run = run, .warnings = report.warnings};
  auto& judged = answer.run;
  judged.change.trunk = is_on_trunk(run.change, true, list.settings);
  judged.counts = report.counts;
  judged.unnamed_failures = report.unnamed_failures;
  judged.usual_tests = chose_its_tests(run) ? 0 : list.usual_tests;
  std::span entries{list.entries};
  if (list.stale && list.usual_tests == 0 && !chose_its_tests(run) && !entries.empty()) {
    entries = {};
    if (report.counts.failed > 0) {
      answer.warnings.emplace_back(
          "This job's usual size is unknown here, so the list excuses nothing: the run may have stopped at a failure");
    }
  }

  auto results =
      arrange(judged, report.executions, number_tests(report), read_failure_texts(report), {}, list.settings);
  judged.tests = results.tests_run;
  for (std::size_t index = 0; index < results.failures.size(); ++index) {
    auto& failure = results.failures[index];
    const auto finding = find_flakes({{.attempts = failure.attempts}}).at({});
    failure.flakiness = finding.flakiness;
    failure.passed_in_suite = finding.passed_in_suite;
    const auto& last = *results.last_failures[index];
    const Test test{failure.test, std::string{last.suite}, std::string{last.name}, std::string{last.file}};
    answer.failures.push_back({test, failure, judge_by_list(judged, test, failure, entries, list)});
  }
  answer.problems = problems_of(judged, report, list.settings);
  conclude(answer, list.settings);  // It tells tests apart by their ids.
  for (auto& failure : answer.failures) failure.test.id = {};
  return answer;
}

}  // namespace deflake::detectors
