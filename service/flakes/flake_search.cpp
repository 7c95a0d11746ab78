#include "service/flakes/flake_search.hpp"

#include <algorithm>

#include "detectors/flakes/flakes.hpp"
#include "storage/flakes/commit_counts.hpp"
#include "storage/insights/days.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/runs/tests.hpp"
#include "util/text.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;
using Failures = std::vector<std::pair<Failure, TestResult>>;

// Once a test has both passed and failed on a commit, only so many of its newest runs there are compared.
constexpr std::int64_t window = 64;

// `executions` show every attempt as a pass, so a run's failure takes the place of its entry there.
std::vector<TestResult> merge(std::vector<TestResult> executions, const Failures& failures) {
  std::set<RunId> failed;
  for (const auto& [failure, result] : failures) failed.insert(failure.run);
  std::erase_if(executions, [&](const TestResult& result) { return failed.contains(result.run); });
  for (const auto& [failure, result] : failures) executions.push_back(result);
  return executions;
}

void add_to(CommitCounts& counts, const TestResult& result) {
  const auto failures = failures_in(result.attempts);
  counts.passes += passes_in(result.attempts);
  counts.failures += failures;
  if (result.incident) counts.incident_failures += failures;
  if (failures > 0) counts.last_failure = std::max(counts.last_failure, result.time);
}

CommitCounts counts_of(TestId test, const std::vector<TestResult>& results) {
  CommitCounts counts{.test = test};
  for (const auto& result : results) add_to(counts, result);
  return counts;
}

// Returns whether that changed the failure.
bool apply(const detectors::Finding& finding, Failure& failure) {
  if (finding == detectors::Finding{failure.flakiness, failure.passed_in_suite, failure.flakes}) return false;
  failure.flakiness = finding.flakiness;
  failure.passed_in_suite = finding.passed_in_suite;
  failure.flakes = finding.flakes;
  return true;
}

// The search within one variant of a run.
class Search {
 public:
  Search(Transaction& db, const Run& run, const std::string& variant, FlakesFound& found)
      : db_{db}, run_{run}, scope_{run.commit_id, run.platform, variant}, found_{found} {}

  void add(Failure& failure) { failed_.emplace(failure.test, &failure); }
  void add(const RunPart& part) { parts_.push_back(&part); }

  void finish() {
    std::map<TestId, CommitCounts> all_counts;
    for (const auto* part : parts_) all_counts.merge(storage::load_commit_counts(db_, scope_, part->ran));
    TestSet first;   // Those that have now failed, or passed after failing, for the first time.
    TestSet recent;  // Those whose recent failures this run may bear on.
    for (const auto& [test, failure] : failed_) {
      const auto ran_it = [id = test](const RunPart* part) { return has_test(part->ran, id); };
      if (std::ranges::none_of(parts_, ran_it)) all_counts.merge(storage::load_commit_counts(db_, scope_, {test}));
      if (!all_counts.contains(test)) first.push_back(test);
    }
    for (auto& [test, counts] : all_counts) {
      const bool had_passed = counts.passes > 0;
      // One more pass after known flakes changes only a count. A late one may split a streak.
      const bool can_matter = failed_.contains(test) || !counts.settled || run_.time <= counts.last_failure;
      add_to(counts, own_result(test));
      if (counts.passes > 0 && can_matter) (had_passed ? recent : first).push_back(test);
    }
    std::ranges::sort(first);
    auto executions = storage::find_executions(db_, scope_, first);
    for (const auto test : first) examine(test, std::move(executions[test]), false, all_counts);
    executions = storage::find_executions(db_, scope_, recent, window);
    for (const auto test : recent) examine(test, std::move(executions[test]), true, all_counts);

    for (const auto& [test, counts] : all_counts) save(counts);
    for (const auto run : recounted_) storage::count_run(db_, run, 1);
  }

 private:
  TestResult own_result(TestId test) const {
    TestResult seen{run_.id, run_.time};
    if (const auto failure = failed_.find(test); failure != failed_.end()) {
      seen.attempts = failure->second->attempts;
      seen.incident = failure->second->is_machines_fault();
      return seen;
    }
    for (const auto* part : parts_)
      seen.attempts.append(has_test(part->ran, test) ? executions_of(part->repeats, test) : 0, 'P');
    return seen;
  }

  // Within a window, the older half only gives the newer its context, and what was found for it stays.
  void examine(TestId test, std::vector<TestResult> executions, bool windowed,
               std::map<TestId, CommitCounts>& all_counts) {
    RunId from;
    RunId open_from;
    if (windowed && std::ssize(executions) >= window) {
      std::ranges::sort(executions, std::greater{}, &TestResult::run);
      executions.resize(window);
      from = executions.back().run;
      open_from = executions[window / 2].run;
    }
    auto failures = storage::failures_in_scope(db_, scope_, test, from);
    const auto results = merge(std::move(executions), failures);
    const auto findings = detectors::find_flakes(results);
    auto& counts = all_counts.try_emplace(test, counts_of(test, results)).first->second;
    counts.settled = true;
    for (auto& [failure, result] : failures) {
      const auto& finding = findings.at(failure.run);
      // A parallel leg that has yet to report could still cast doubt on a failure that did not pass by itself.
      const bool exposed = !result.ci_run.empty() && passes_in(result.attempts) == 0;
      if (failure.run < open_from) continue;
      counts.settled &= finding.flakiness == Flakiness::flaky && finding.passed_in_suite && !exposed;
      if (finding.flakiness == Flakiness::unsettled) continue;  // As it began; or its pass lies beyond the window.
      if (finding.flakes > failure.flakes) found_.gained.insert(test);
      if (finding.flakiness == Flakiness::doubtful) found_.doubtful.insert(test);
      if (failure.flakiness == Flakiness::unsettled && failure.run != run_.id && recounted_.insert(failure.run).second)
        storage::count_run(db_, failure.run, -1);
      if (apply(finding, failure)) storage::save_flakiness(db_, failure);
      if (failure.run == run_.id) apply(finding, *failed_.at(test));
    }
  }

  void save(const CommitCounts& counts) {
    storage::save_commit_counts(db_, scope_, counts);
    if (counts.passes > 0) found_.flaky.insert(counts.test);
  }

  Transaction& db_;
  const Run& run_;
  Scope scope_;
  FlakesFound& found_;
  std::map<TestId, Failure*> failed_;
  std::vector<const RunPart*> parts_;
  std::set<RunId> recounted_;  // Earlier runs that are out of the daily totals while their failures change.
};

}  // namespace

FlakesFound search_for_flakes(Transaction& db, const Run& run, detectors::Results& results) {
  FlakesFound found;
  std::map<std::string, Search> searches;
  const auto search_in = [&](const std::string& variant) -> Search& {
    return searches.try_emplace(variant, db, run, variant, found).first->second;
  };
  for (const auto& part : results.parts) {
    if (part.reliable) search_in(part.variant).add(part);
  }
  for (auto& failure : results.failures) {
    if (failure.reliable) search_in(failure.variant).add(failure);
  }
  for (auto& [variant, search] : searches) search.finish();

  for (auto& failure : results.failures) {
    if (failure.reliable) continue;
    settle_privately(db, run, failure);
    storage::save_flakiness(db, failure);
    // A replay gets its verdict like any run, but is no news of a flake.
    if (failure.flakiness != Flakiness::unsettled && !run.by.trusted) found.flaky.insert(failure.test);
  }
  return found;
}

void settle_privately(Transaction& db, const Run& run, Failure& failure) {
  const Scope scope{run.commit_id, run.platform, failure.variant};
  auto results = merge(storage::find_executions(db, scope, {failure.test})[failure.test],
                       storage::failures_in_scope(db, scope, failure.test));
  results.push_back({run.id, run.time, run.attempt, run.job, run.ci_run, failure.attempts});
  auto finding = detectors::find_flakes(std::move(results)).at(run.id);
  finding.flakes = 0;
  apply(finding, failure);
}

std::string warn_of_missing_variant(Transaction& db, const std::set<TestId>& doubtful) {
  const auto first = storage::find_test(db, *doubtful.begin()).value();
  const auto others = doubtful.size() > 1 ? " and " + count_of(std::ssize(doubtful) - 1, "other test") : "";
  return fmt::format(
      "{}{} passed and failed on this commit in different jobs or parallel legs. That excuses and disables nothing, "
      "as they may be different configurations: give each one its own 'variant'",
      quote(first.name), others);
}

}  // namespace deflake::service
