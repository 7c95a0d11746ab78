#include "service/flakes/scopes.hpp"

#include "detectors/flakes/comparing.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/run_parts.hpp"

namespace deflake::service {

void Scopes::add(const Failure& failure) {
  auto& tests = tests_[failure.variant];
  tests.all.push_back(failure.test);
  if (failure.flakiness == Flakiness::flaky) tests.flaky.push_back(failure.test);
}

bool Scopes::ran(CommitId commit, const Failure& failure) {
  auto& ran = seen_[{commit, failure.variant}].ran;
  if (!ran) ran = storage::tests_run_in(db_, {commit, platform_, failure.variant}, tests_.at(failure.variant).all);
  return has_test(*ran, failure.test);
}

const std::vector<PastFailure>& Scopes::failures(CommitId commit, const Failure& failure) {
  static const std::vector<PastFailure> none;
  auto& failures = seen_[{commit, failure.variant}].failures;
  if (!failures)
    failures = storage::failures_in_scope(db_, {commit, platform_, failure.variant}, tests_.at(failure.variant).all);
  const auto found = failures->find(failure.test);
  return found == failures->end() ? none : found->second;
}

std::vector<TestResult> Scopes::results(CommitId commit, const Failure& failure) {
  const auto& its_failures = failures(commit, failure);
  auto& seen = seen_.at({commit, failure.variant});
  if (!seen.executions) {
    auto tests = tests_.at(failure.variant).flaky;
    for (const auto& [test, past] : *seen.failures) tests.push_back(test);
    seen.executions = storage::find_executions(db_, {commit, platform_, failure.variant}, as_set(std::move(tests)),
                                               detectors::compared_runs);
  }
  return detectors::with_failures((*seen.executions)[failure.test], its_failures);
}

}  // namespace deflake::service
