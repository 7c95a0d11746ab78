#include "service/verdicts/commits.hpp"

#include "detectors/trackers/awaited_jobs.hpp"
#include "detectors/trackers/commit_status.hpp"
#include "detectors/verdicts/commit_runs.hpp"
#include "detectors/verdicts/commit_verdict.hpp"
#include "service/door/findings.hpp"
#include "service/trackers/issues.hpp"
#include "service/verdicts/advising.hpp"
#include "service/verdicts/judging_again.hpp"
#include "service/verdicts/shortfall.hpp"
#include "service/verdicts/showing.hpp"
#include "storage/door/findings.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/samples.hpp"

namespace deflake::service {
namespace {

const char* or_expired(const Transaction& db) { return db.project.expired_run ? ", or its runs have expired" : ""; }

std::vector<std::string> awaited_jobs(Transaction& db, const std::vector<Run>& own) {
  constexpr std::int64_t runs_at_once = 1000;
  constexpr std::int64_t most_runs_back = 50'000;
  const auto& first = *std::ranges::min_element(own, {}, &Run::id);
  const auto alike_until = [&](TimePoint time) {
    std::vector<std::string> alike;
    for (auto before = first.id; alike.empty() && first.id.value - before.value < most_runs_back;) {
      const auto runs = storage::newest_runs_before(db, before, time, runs_at_once);
      if (runs.empty()) break;
      alike = detectors::pushes_alike(own, runs);
      before = runs.back().id;
    }
    return alike;
  };
  auto pushes = alike_until(first.time - detectors::time_to_settle);
  detectors::EarlierPushes earlier{.are_settled = !pushes.empty()};
  if (pushes.empty()) pushes = alike_until(db.project.time);
  for (const auto& push : pushes) earlier.runs.push_back(storage::runs_of_commit(db, push));
  return detectors::awaited_jobs(own, earlier, db.project.settings);
}

CommitVerdict judge_runs(Transaction& db, const std::vector<Run>& runs, const VerdictQuery& query) {
  std::vector<RunAnswer> answers;
  std::vector<RunId> of_changes;
  for (const auto& run : runs) {
    if (!run.change.trunk) of_changes.push_back(run.id);
  }
  const auto with_findings = storage::runs_with_findings(db, of_changes);
  for (auto run : runs) {
    const bool was_unstable = std::exchange(run.unstable_issue, unstable_issue_of(db, run.job)).has_value();
    if (run.ok && run.counts.failed == 0 && !was_unstable && (run.exit_code || run.shards < 2)) {
      answers.push_back({run});
    } else {
      auto& answer = answers.emplace_back(storage::outline_of_answer(db, run));
      judge_again(db, run, answer.failures, was_unstable || run.unstable_issue);
    }
    if (with_findings.contains(run.id)) answers.back().findings = findings_now(db, run);
  }
  const auto shortfall_of = [&](const std::vector<RunId>& job) { return shortfall_of_shards(db, job); };
  auto verdict = detectors::judge_commit(std::move(answers), query.expected_jobs, shortfall_of, db.project.settings);
  if (query.as_status) {
    std::ranges::move(verdict.trusted ? awaited_jobs(db, runs) : std::vector<std::string>{"a trusted run"},
                      std::back_inserter(verdict.missing_jobs));
    if (!verdict.missing_jobs.empty()) verdict.status = Status::pending;
  }
  FailureShower shower{query.most_of_a_cause};
  for (const bool failed : {true, false}) {
    for (auto& job : verdict.jobs) {
      if ((job.status == Status::failed) == failed) job.left_out = shower.choose(job.failures);
    }
  }
  shower.finish(db);
  return verdict;
}

CommitVerdict as_asked(Transaction& db, CommitVerdict verdict, const VerdictQuery& query) {
  if (query.with_advice) verdict.advice = insights::advise(verdict, facts_of_runs(db));
  return verdict;
}

}  // namespace

Result<CommitVerdict> judge_commit(const Service& service, const Call& call, const std::string& sha,
                                   const VerdictQuery& query) {
  return read_project<CommitVerdict>(service, call, [&](Transaction& db) -> Result<CommitVerdict> {
    auto runs = detectors::unless_expired(storage::runs_of_commit(db, sha), db.project);
    if (runs.empty())
      return fail(Errc::not_found, "No run has reported on the commit {}{}", quote(sha), or_expired(db));
    return as_asked(db, judge_runs(db, detectors::prefer_trusted(std::move(runs)), query), query);
  });
}

Result<CommitVerdict> judge_pull_request(const Service& service, const Call& call, std::int64_t number,
                                         const std::string& head, const VerdictQuery& query) {
  return read_project<CommitVerdict>(service, call, [&](Transaction& db) -> Result<CommitVerdict> {
    auto runs = detectors::unless_expired(storage::runs_of_pull_request(db, number), db.project);
    if (!head.empty()) {
      std::erase_if(runs, [&](const Run& run) { return run.push() != head; });
      if (runs.empty())
        return as_asked(db, {.commit = head, .pr = number, .head = head, .missing_jobs = query.expected_jobs}, query);
    }
    if (runs.empty()) return fail(Errc::not_found, "No run has reported on pull request {}{}", number, or_expired(db));
    const auto push = detectors::newest_push(std::move(runs));
    auto verdict = judge_runs(db, push.runs, query);
    verdict.status = detectors::status_of(push, verdict.status);
    return as_asked(db, std::move(verdict), query);
  });
}

std::vector<Annotation> annotations_of(const Service& service, const Call& call, const CommitVerdict& verdict,
                                       std::size_t most) {
  return read_project<std::vector<Annotation>>(
             service, call,
             [&](Transaction& db) {
               std::vector<Annotation> annotations;
               std::set<TestId> seen;
               for (const auto& job : verdict.jobs) {
                 for (const auto& [test, failure, judgement] : job.failures) {
                   if (job.status != Status::failed || judgement.excused || annotations.size() == most ||
                       !seen.insert(test.id).second)
                     continue;
                   const auto trace = storage::samples_of(db, test.id, failure.signature)[failure.run].trace;
                   if (auto annotation = detectors::annotation_for(test, failure.message, trace))
                     annotations.push_back(std::move(*annotation));
                 }
               }
               return annotations;
             })
      .value();
}

}  // namespace deflake::service
