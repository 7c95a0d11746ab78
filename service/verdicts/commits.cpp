#include "service/verdicts/commits.hpp"

#include <algorithm>

#include "detectors/verdicts/commit_verdict.hpp"
#include "service/flakes/flake_search.hpp"
#include "service/trackers/issues.hpp"
#include "service/verdicts/judging.hpp"
#include "storage/runs/runs.hpp"
#include "util/text.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

const char* or_expired(const Transaction& db) { return db.project.expired_run ? ", or its runs have expired" : ""; }

const std::string& push_of(const Run& run) { return run.head.empty() ? run.commit : run.head; }

// Anyone may send an untrusted run, so those count only where there is no other.
void prefer_trusted(std::vector<Run>& runs) {
  const auto untrusted = [](const Run& run) { return !run.by.trusted; };
  if (!std::ranges::all_of(runs, untrusted)) std::erase_if(runs, untrusted);
}

CommitVerdict judge_runs(Transaction& db, const std::vector<Run>& runs, const std::vector<std::string>& expected_jobs) {
  std::vector<RunAnswer> answers;
  for (auto run : runs) {
    const bool was_unstable = std::exchange(run.unstable_issue, unstable_issue_of(db, run.job)).has_value();
    if (run.ok && run.counts.failed == 0 && !was_unstable) {
      answers.push_back({run});
      continue;
    }
    auto& answer = answers.emplace_back(storage::load_answer(db, run.id).value());
    answer.run = run;
    std::vector<Failure> failures;
    for (auto& judged : answer.failures) {
      if (!judged.failure.reliable) settle_privately(db, run, judged.failure);
      failures.push_back(std::move(judged.failure));
    }
    answer.failures = judge_failures(db, run, std::move(failures));
  }
  return detectors::judge_commit(std::move(answers), expected_jobs, db.project.settings);
}

}  // namespace

Result<CommitVerdict> judge_commit(const Service& service, const Call& call, const std::string& sha,
                                   const std::vector<std::string>& expected_jobs) {
  return read_project<CommitVerdict>(service, call, [&](Transaction& db) -> Result<CommitVerdict> {
    auto runs = storage::runs_of_commit(db, sha);
    if (runs.empty())
      return fail(Errc::not_found, "No run has reported on the commit {}{}", quote(sha), or_expired(db));
    prefer_trusted(runs);
    return judge_runs(db, runs, expected_jobs);
  });
}

Result<CommitVerdict> judge_pull_request(const Service& service, const Call& call, std::int64_t number,
                                         const std::vector<std::string>& expected_jobs) {
  return read_project<CommitVerdict>(service, call, [&](Transaction& db) -> Result<CommitVerdict> {
    auto runs = storage::runs_of_pull_request(db, number);
    if (runs.empty()) return fail(Errc::not_found, "No run has reported on pull request {}{}", number, or_expired(db));
    // An untrusted run can make no verdict better, but it can show that the trusted ones are of an older push.
    const auto& last = *std::ranges::max_element(runs, {}, &Run::id);
    const auto is_trusted = [](const Run& run) { return run.by.trusted; };
    const bool has_moved_on = std::ranges::any_of(runs, is_trusted) && std::ranges::none_of(runs, [&](const Run& run) {
                                return run.by.trusted && push_of(run) == push_of(last);
                              });
    prefer_trusted(runs);
    // The newest push is that of the commit whose first run came last: an older one may be rerun at any time.
    std::ranges::sort(runs, {}, [](const Run& run) { return std::pair{run.time, run.id}; });
    std::set<std::string> commits;
    std::string newest;
    for (const auto& run : runs) {
      if (commits.insert(run.commit).second) newest = push_of(run);
    }
    std::erase_if(runs, [&](const Run& run) { return push_of(run) != newest; });
    auto verdict = judge_runs(db, runs, expected_jobs);
    if (has_moved_on && verdict.status == Status::passed) verdict.status = Status::pending;
    return verdict;
  });
}

}  // namespace deflake::service
