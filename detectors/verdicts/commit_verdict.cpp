#include "detectors/verdicts/commit_verdict.hpp"

#include <tuple>

#include "detectors/door/findings.hpp"
#include "detectors/verdicts/conclusion.hpp"
#include "model/runs/leg.hpp"

namespace deflake::detectors {
namespace {

using Runs = std::span<const RunAnswer>;

// Whether `later` did over all that `earlier` should have done. A parallel leg or a rerun of a few tests did not.
bool redoes(const Run& later, const Run& earlier) {
  const bool parallel = !later.ci_run.empty() && later.ci_run == earlier.ci_run &&
                        later.attempt.value_or(1) == earlier.attempt.value_or(1);
  return !parallel && later.shard == earlier.shard && later.partial <= earlier.partial && !later.isolated &&
         later.tests >= earlier.tests && later.whole;
}

// A failure that the test repeats in a rerun is listed once, and an unexcused one is never hidden by another.
std::vector<JudgedFailure> distinct_failures(Runs runs) {
  std::map<std::pair<TestId, std::string>, const JudgedFailure*> chosen;
  for (const auto& answer : runs) {
    for (const auto& judged : answer.failures) {
      auto& kept = chosen[{judged.test.id, judged.failure.variant}];
      if (kept == nullptr || kept->judgement.excused || !judged.judgement.excused) kept = &judged;
    }
  }
  std::vector<JudgedFailure> failures;
  failures.reserve(chosen.size());
  for (const auto& [key, judged] : chosen) failures.push_back(*judged);
  std::stable_partition(failures.begin(), failures.end(), [](const auto& judged) { return !judged.judgement.excused; });
  return failures;
}

std::string job_name_of(const Run& run) { return without_shard(run.job, run.shard, run.shards); }

// One whose shards all have the same name keeps it, whatever numbers it holds.
void name_jobs(std::vector<RunAnswer>& runs) {
  std::map<std::string, std::set<std::string>> names;
  for (const auto& answer : runs) names[job_name_of(answer.run)].insert(answer.run.job);
  for (auto& answer : runs) {
    if (auto name = job_name_of(answer.run); names[name].size() > 1) answer.run.job = std::move(name);
  }
}

// A failure that blocked the run may since have been excused, and then the run's own proofs are still needed.
std::vector<std::string> problems_with_proofs(const RunAnswer& answer) {
  auto problems = problems_beyond_proofs(answer);
  if (!problems.empty()) return problems;
  for (const auto& note : answer.proofs) {
    if (!note.held && is_of_whole_command(note.proof)) problems.push_back(note.statement());
  }
  return problems;
}

// Each test's newest, those that block first.
std::vector<DoorFinding> newest_findings(Runs runs) {
  std::map<TestId, const DoorFinding*> newest;
  for (const auto& answer : runs) {
    for (const auto& finding : answer.findings) {
      auto& kept = newest[finding.test.id];
      if (kept == nullptr || (kept->run < finding.run && kept->state != FindingState::found)) kept = &finding;
    }
  }
  std::vector<DoorFinding> findings;
  findings.reserve(newest.size());
  for (const auto& [test, finding] : newest) findings.push_back(*finding);
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&DoorFinding::blocks));
  return findings;
}

// Shards are numbered from 0 or from 1, and a mix of the two leaves one out.
std::int64_t shards_to_come(const std::set<std::int64_t>& reported, std::int64_t shards) {
  const bool mixed = reported.contains(0) && reported.contains(shards);
  return std::max<std::int64_t>(0, shards - std::ssize(reported) + (mixed ? 1 : 0));
}

// `runs` are those of one job, in order.
JobVerdict judge_job(Runs runs, const ShortfallOfJob& shortfall_of, const Settings& settings) {
  const auto& newest = runs.back().run;
  JobVerdict job{newest.platform, newest.variant, newest.job};
  std::int64_t unnamed = 0;
  std::map<std::int64_t, std::set<std::int64_t>> shards;  // By their number, which a rerun may have changed.
  for (auto answer = runs.begin(); answer != runs.end(); ++answer) {
    const auto& run = answer->run;
    job.runs.push_back(run.id);
    if (run.shards > 0) job.shards = run.shards, shards[run.shards].insert(run.shard);
    const auto problems = problems_with_proofs(*answer);
    if (problems.empty() && run.unnamed_failures == 0) continue;
    if (std::any_of(answer + 1, runs.end(), [&](const RunAnswer& later) { return redoes(later.run, run); })) continue;
    unnamed += run.unnamed_failures;
    for (const auto& problem : problems) job.problems.push_back(fmt::format("Run {}: {}", run.id, problem));
  }
  job.missing_shards = shards_to_come(shards[job.shards], job.shards);
  const auto waited = [](const RunAnswer& answer) { return std::ranges::any_of(answer.proofs, is_left_to_commit); };
  if (job.missing_shards == 0 && std::ranges::any_of(runs, waited)) {
    if (const auto whole = prove_whole_job(shortfall_of(job.runs)); !whole.proven())
      job.problems.push_back(whole.note().statement());
  }
  job.failures = distinct_failures(runs);
  job.findings = newest_findings(runs);
  if (count_blocking(job.findings) > 0) job.problems.emplace_back(stopped_at_the_door);
  const bool ok = job.problems.empty() && failures_are_tolerated(job.failures, unnamed, settings);
  job.unstable_issue = newest.unstable_issue;
  job.status = job.unstable_issue       ? Status::passed
               : job.missing_shards > 0 ? Status::pending
               : ok                     ? Status::passed
                                        : Status::failed;
  return job;
}

}  // namespace

CommitVerdict judge_commit(std::vector<RunAnswer> runs, std::span<const std::string> expected_jobs,
                           const ShortfallOfJob& shortfall_of, const Settings& settings) {
  const auto& newest = std::ranges::max_element(runs, {}, [](const RunAnswer& answer) { return answer.run.id; })->run;
  CommitVerdict verdict{newest.commit, newest.change.pr, newest.push(), newest.by.trusted};
  for (const auto& name : expected_jobs) {
    if (std::ranges::none_of(runs, [&](const RunAnswer& a) {
          return is_among(name, {a.run.job, without_leg(a.run.job)});
        }))
      verdict.missing_jobs.push_back(name);
  }
  name_jobs(runs);
  const auto job_of = [](const RunAnswer& a) {
    return std::tie(a.run.platform, a.run.variant, a.run.job, a.run.folder);
  };
  std::ranges::sort(runs, {}, [&](const RunAnswer& a) {
    return std::tuple_cat(job_of(a), std::tie(a.run.time, a.run.attempt, a.run.id));
  });
  for (auto begin = runs.begin(); begin != runs.end();) {
    const auto end = std::find_if(begin, runs.end(), [&](const RunAnswer& a) { return job_of(a) != job_of(*begin); });
    verdict.jobs.push_back(judge_job({begin, end}, shortfall_of, settings));
    begin = end;
  }
  const auto any = [&](Status status) { return std::ranges::count(verdict.jobs, status, &JobVerdict::status) > 0; };
  const bool waiting = any(Status::pending) || !verdict.missing_jobs.empty();
  verdict.status = waiting ? Status::pending : any(Status::failed) ? Status::failed : Status::passed;
  return verdict;
}

}  // namespace deflake::detectors
