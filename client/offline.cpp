#include <algorithm>
#include <map>

#include "client/context.hpp"
#include "client/verdict.hpp"
#include "detectors/flakes/flakes.hpp"
#include "detectors/runs/results.hpp"
#include "detectors/runs/signature.hpp"
#include "detectors/verdicts/run_health.hpp"
#include "detectors/verdicts/verdict.hpp"
#include "model/runs/run_parameters.hpp"
#include "model/runs/test.hpp"
#include "wire/responses.hpp"

namespace deflake::cli {
namespace {

Judgement judge_one(const Run& run, const Test& test, const Failure& failure, const ClientList& list) {
  detectors::FailureFacts facts{.run = run, .failure = failure, .never_disable = list.settings.protects(test)};
  for (const auto& [listing, flake, tests, spares_some] : list.entries) {
    const bool exact = listing.match == Match::exact;
    if (exact ? listing.test.suite != test.suite || listing.test.name != test.name : !listing.matches(test)) continue;
    facts.listings.push_back(listing);
    if (exact && list.signature_version == detectors::signature_version) facts.flake = flake;
  }
  return detectors::judge(facts, list.settings);
}

}  // namespace

Verdict judge_offline(const Parameters& parameters, const Report& report, const std::optional<ClientList>& cached) {
  auto list = cached.value_or(ClientList{});
  RunAnswer answer{.run = parse_run(parameters, wall_clock()).value(), .warnings = report.warnings};
  auto& run = answer.run;
  run.change.trunk = list.settings.is_trunk(run.change.branch) && !run.change.pr;
  run.counts = report.counts;
  run.unnamed_failures = report.unnamed_failures;
  run.usual_tests = run.partial || run.isolated ? 0 : list.usual_tests;
  if (list.stale && list.usual_tests == 0 && !run.partial && !run.isolated && !list.entries.empty()) {
    list.entries.clear();
    if (run.counts.failed > 0) {
      answer.warnings.emplace_back(
          "This job's usual size is unknown here, so the list excuses nothing: the run may have stopped at a failure");
    }
  }

  std::map<std::pair<std::string_view, std::string_view>, TestId> numbers;
  std::vector<TestId> ids;
  ids.reserve(report.executions.size());
  for (const auto& test : report.executions) {
    ids.push_back(numbers.try_emplace({test.suite, test.name}, std::ssize(numbers) + 1).first->second);
  }
  auto results =
      detectors::arrange(run, report.executions, ids, detectors::read_failure_texts(report), {}, list.settings);
  run.tests = results.tests_run;
  for (std::size_t index = 0; index < results.failures.size(); ++index) {
    auto& failure = results.failures[index];
    const auto finding = detectors::find_flakes({{.attempts = failure.attempts}}).at({});
    failure.flakiness = finding.flakiness;
    failure.passed_in_suite = finding.passed_in_suite;
    const auto& last = *results.last_failures[index];
    const Test test{{}, std::string{last.suite}, std::string{last.name}, std::string{last.file}};
    answer.failures.push_back({test, failure, judge_one(run, test, failure, list)});
  }
  answer.problems = detectors::problems_of(run, report, list.settings);
  detectors::conclude(answer, list.settings);
  return parse_verdict(wire::to_json(answer, {})).value();
}

}  // namespace deflake::cli
