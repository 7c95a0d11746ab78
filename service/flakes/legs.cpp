#include "service/flakes/legs.hpp"

#include "detectors/flakes/legs.hpp"
#include "storage/flakes/job_history.hpp"
#include "storage/runs/runs.hpp"

namespace deflake::service {

const JobHistory& Legs::history_of(RunId run) {
  const auto [found, is_new] = histories_.try_emplace(run);
  auto& history = found->second;
  if (!is_new) return history;
  const auto runs = storage::newest_job_runs(db_, run == run_.id ? run_ : storage::find_run(db_, run).value(),
                                             detectors::job_runs_to_recall);
  for (const auto& earlier : runs) {
    if (earlier.trunk) history.trunk_commits.insert(earlier.commit);
  }
  for (const auto& legs : detectors::parallel_runs(runs)) history.attempts.push_back(storage::parts_of_legs(db_, legs));
  return history;
}

void Legs::mark(std::span<TestResult> results, TestId test, const std::string& variant) {
  std::set<std::string_view> jobs;
  for (auto& result : results) {
    if (result.ci_run.empty() || failures_in(result.attempts) == 0 || !jobs.insert(result.job).second) continue;
    const auto is_peer = [&](const TestResult& other) { return other.job == result.job && other.run != result.run; };
    result.has_legs =
        std::ranges::any_of(results, is_peer) && detectors::count_legs(history_of(result.run), test, variant) > 1;
  }
}

std::vector<PastFailure> Legs::failures_shared_with(Scopes& scopes, CommitId commit, const Failure& failure) {
  auto failures = scopes.failures(commit, failure);
  // In a project that names branches, a run without one is not known to be trunk's, whatever it was stored as.
  if (db_.project.first_with_branch)
    std::erase_if(failures, [](const PastFailure& past) { return !past.change.is_named(); });
  if (failures.empty() || (!run_.change.is_known() && commit == run_.commit_id)) return {};
  return detectors::failures_of_same_leg({std::move(failures), scopes.results(commit, failure)}, run_,
                                         history_of(run_.id));
}

}  // namespace deflake::service
