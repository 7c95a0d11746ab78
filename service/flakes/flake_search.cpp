#include "service/flakes/flake_search.hpp"

#include "detectors/flakes/comparing.hpp"
#include "detectors/flakes/flakes.hpp"
#include "service/insights/recounting.hpp"
#include "storage/flakes/commit_counts.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/run_parts.hpp"

namespace deflake::service {
namespace {

using detectors::Compare;

// The search within one variant of a run.
class FlakeSearch {
 public:
  FlakeSearch(Transaction& db, const Run& run, const std::string& variant, Legs& legs, FlakesFound& found)
      : db_{db}, run_{run}, scope_{run.commit_id, run.platform, variant}, legs_{legs}, found_{found} {}

  void add(Failure& failure) { failed_.emplace_hint(failed_.end(), failure.test, &failure); }
  void add(const RunPart& part) { parts_.push_back(&part); }

  void finish() {
    TestSet first;   // Those that have now failed, or passed after failing, for the first time.
    TestSet recent;  // Those whose recent failures this run may bear on.
    for (const auto* part : parts_) counts_.merge(storage::load_commit_counts(db_, scope_, part->ran));
    for (const auto& [test, failure] : failed_) {
      const auto ran_it = [id = test](const RunPart* part) { return has_test(part->ran, id); };
      if (std::ranges::none_of(parts_, ran_it)) first.push_back(test);
    }
    counts_.merge(storage::load_commit_counts(db_, scope_, std::exchange(first, {})));
    for (auto& [test, counts] : counts_) {
      const auto compare = detectors::count_result(counts, own_result(test));
      if (compare != Compare::nothing) (compare == Compare::all ? first : recent).push_back(test);
    }
    auto failures = storage::failures_in_scope(db_, scope_, first);
    for (const auto& [test, failure] : failed_) {
      if (!counts_.contains(test)) first.push_back(test);
    }
    std::ranges::sort(first);
    auto results = storage::find_executions(db_, scope_, first);
    for (const auto test : first) examine(test, take(results, test), take(failures, test), {});
    examine_newest(recent);

    auto& all_counts = found_.counts[scope_.variant];
    for (const auto& [test, counts] : counts_) {
      all_counts.push_back(counts);
      if (counts.passes > 0) found_.flaky.insert(test);
    }
  }

 private:
  template <class T>
  static T take(std::map<TestId, T>& all, TestId test) {
    auto node = all.extract(test);
    return node ? std::move(node.mapped()) : T{};
  }

  TestResult own_result(TestId test) const {
    if (const auto failure = failed_.find(test); failure != failed_.end())
      return as_past(run_, *failure->second).result();
    TestResult seen{run_.id, run_.time, run_.attempt, run_.job, run_.ci_run};
    for (const auto* part : parts_) seen.attempts += passes_of(*part, test);
    return seen;
  }

  void examine_newest(const TestSet& tests) {
    auto results = storage::find_executions(db_, scope_, tests, detectors::compared_runs);
    std::map<TestId, detectors::RunWindow> windows;
    auto oldest = RunId::highest();
    for (const auto test : tests)
      oldest = std::min(oldest, (windows[test] = detectors::keep_newest(results[test])).first);
    auto all_failures = storage::failures_in_scope(db_, scope_, tests, oldest);
    for (const auto test : tests) {
      auto failures = take(all_failures, test);
      std::erase_if(failures, [&](const PastFailure& past) { return past.failure.run < windows.at(test).first; });
      examine(test, take(results, test), std::move(failures), windows.at(test).first_open);
    }
  }

  void examine(TestId test, std::vector<TestResult> results, std::vector<PastFailure> failures, RunId first_open) {
    const auto own = failed_.find(test);
    own == failed_.end() ? results.push_back(own_result(test)) : failures.push_back(as_past(run_, *own->second));
    results = detectors::with_failures(std::move(results), failures);
    legs_.mark(results, test, scope_.variant);
    const auto [counts, is_new] = counts_.try_emplace(test, CommitCounts{test});
    for (const auto& result : is_new ? results : std::span<const TestResult>{})
      detectors::count_result(counts->second, result);
    auto revision = detectors::revise(failures, std::move(results), first_open);
    counts->second.settled = revision.settled;
    if (revision.gained) found_.gained.insert(test);
    if (revision.doubtful) found_.doubtful.insert(test);
    for (auto& [failure, finding] : revision.changes) {
      if (failure.run == run_.id) {
        detectors::apply(finding, *own->second);
        continue;
      }
      const bool differs = finding.flakiness != failure.flakiness || finding.passed_in_suite != failure.passed_in_suite;
      if (differs && !failure.is_machines_fault()) found_.recounted.insert(failure.run);
      detectors::apply(finding, found_.revised.emplace_back(std::move(failure)));
    }
  }

  Transaction& db_;
  const Run& run_;
  Scope scope_;
  Legs& legs_;
  FlakesFound& found_;
  std::map<TestId, Failure*> failed_;
  std::vector<const RunPart*> parts_;
  std::map<TestId, CommitCounts> counts_;
};

}  // namespace

FlakesFound search_for_flakes(Transaction& db, const Run& run, detectors::Results& results) {
  FlakesFound found;
  Legs legs{db, run};
  std::map<std::string, FlakeSearch> searches;
  const auto search_in = [&](const std::string& variant) -> FlakeSearch& {
    return searches.try_emplace(variant, db, run, variant, legs, found).first->second;
  };
  for (const auto& part : results.parts) {
    if (part.reliable) search_in(part.variant).add(part);
  }
  for (auto& failure : results.failures) {
    if (failure.reliable) search_in(failure.variant).add(failure);
  }
  for (auto& [variant, search] : searches) search.finish();

  settle_privately(db, run, results.failures);
  // A replay gets its verdict like any run, but is no news of a flake.
  if (run.by.trusted && run.change.is_known()) return found;
  for (const auto& failure : results.failures) {
    if (!failure.reliable && failure.flakiness != Flakiness::unsettled) found.flaky.insert(failure.test);
  }
  return found;
}

void save_flakes(Transaction& db, const Run& run, const FlakesFound& found) {
  recount_around(db, found.recounted, [&] { storage::save_flakiness(db, found.revised); });
  for (const auto& [variant, counts] : found.counts)
    storage::save_commit_counts(db, {run.commit_id, run.platform, variant}, counts);
}

void settle_privately(Transaction& db, const Run& run, std::span<Failure> failures) {
  std::map<std::string, std::vector<Failure*>> by_variant;
  for (auto& failure : failures) {
    if (!failure.reliable) by_variant[failure.variant].push_back(&failure);
  }
  Legs legs{db, run};
  for (const auto& [variant, own] : by_variant) {
    const Scope scope{run.commit_id, run.platform, variant};
    TestSet tests(own.size());
    std::ranges::transform(own, tests.begin(), &Failure::test);
    auto executions = storage::find_executions(db, scope, tests, detectors::compared_runs);
    auto others = storage::failures_in_scope(db, scope, tests);
    for (auto* failure : own) {
      auto results = detectors::with_failures(std::move(executions[failure->test]), others[failure->test]);
      results.push_back({run.id, run.time, run.attempt, run.job, run.ci_run, failure->attempts});
      legs.mark(results, failure->test, variant);
      auto finding = detectors::find_flakes(std::move(results)).at(run.id);
      finding.flakes = 0;
      detectors::apply(finding, *failure);
    }
  }
}

}  // namespace deflake::service
