#include "service/insights/comparing.hpp"

#include "detectors/verdicts/commit_runs.hpp"
#include "insights/comparison.hpp"
#include "storage/insights/days.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/commits.hpp"

namespace deflake::service {
namespace {

using Sides = std::vector<Side>;

Result<Sides> sides_of_runs(Transaction& db, const std::vector<std::vector<RunId>>& lists) {
  Sides sides;
  for (const auto& ids : lists) {
    for (const auto id : ids) {
      const auto run = storage::find_run(db, id);
      if (id <= db.project.expired_run) return fail(Errc::not_found, "Run {} has expired", id);
      if (!run) return fail(Errc::not_found, "There is no run {} in project {}", id, quote(db.project.name));
      if (id != ids.front()) continue;
      const auto more = ids.size() > 1 ? fmt::format(" and {} more", ids.size() - 1) : "";
      sides.push_back(
          {fmt::format("{} (run {}{})", join_present({run->platform, run->variant}, " "), id, more), run->commit, ids});
    }
  }
  return sides;
}

// The newest trunk commit that all the platforms have run, or else each one's own newest.
std::map<std::string, std::string> newest_commits(Transaction& db, const std::vector<PlatformStatus>& platforms) {
  constexpr std::int64_t commits_to_compare = 30;
  std::map<std::string, std::vector<TrunkPlace>> recent;
  std::map<TrunkPlace, std::size_t> reports;
  std::size_t reporting = 0;
  for (const auto& status : platforms) {
    const auto& commits = recent[status.platform] =
        storage::trunk_commits(db, {.platform = status.platform, .whole_runs_only = true}, commits_to_compare);
    if (commits.empty()) continue;
    ++reporting;
    for (const auto commit : commits) ++reports[commit];
  }
  const auto shared =
      std::find_if(reports.rbegin(), reports.rend(), [&](const auto& report) { return report.second == reporting; });
  std::map<std::string, std::string> chosen;
  for (const auto& status : platforms) {
    const auto& commits = recent[status.platform];
    const bool has_shared = shared != reports.rend() && std::ranges::count(commits, shared->first) > 0;
    chosen[status.platform] = commits.empty()
                                  ? storage::find_run(db, status.last_run).value().commit
                                  : storage::sha_of(db, (has_shared ? shared->first : commits.front()).commit);
  }
  return chosen;
}

Result<Sides> sides_of_platforms(Transaction& db, const ComparisonQuery& query) {
  auto platforms = storage::list_platforms(db);
  const auto wanted = db.project.settings.platforms_for({query.platforms.begin(), query.platforms.end()});
  for (const auto& platform : wanted) {
    if (std::ranges::count(platforms, platform, &PlatformStatus::platform) == 0)
      return fail(Errc::not_found, "No run has reported on the platform {}", quote(platform));
  }
  std::erase_if(platforms,
                [&](const PlatformStatus& status) { return !wanted.empty() && !wanted.contains(status.platform); });
  const auto is_silent = [&](const PlatformStatus& status) {
    return status.is_silent_at(db.project.time, db.project.settings);
  };
  const bool enough_without = std::ssize(platforms) - std::ranges::count_if(platforms, is_silent) >= 2;
  if (wanted.empty() && query.commit.empty() && enough_without) std::erase_if(platforms, is_silent);

  std::map<std::string, std::vector<Run>> runs_by_commit;
  std::map<std::pair<std::string, std::string>, Side> sides;
  for (const auto& [platform, newest] : newest_commits(db, platforms)) {
    const auto& commit = query.commit.empty() ? newest : query.commit;
    if (!runs_by_commit.contains(commit))
      runs_by_commit[commit] = detectors::unless_expired(storage::runs_of_commit(db, commit), db.project);
    for (const auto& run : runs_by_commit[commit]) {
      if (run.platform != platform || !run.by.trusted || run.isolated) continue;
      sides.try_emplace({platform, run.variant}, Side{join_present({platform, run.variant}, " "), commit})
          .first->second.runs.push_back(run.id);
    }
  }
  if (sides.empty())
    return fail(Errc::not_found, "No run has reported{} yet",
                query.commit.empty() ? "" : " on the commit " + quote(query.commit));
  Sides all;
  for (auto& [key, side] : sides) all.push_back(std::move(side));
  return all;
}

// Named tests count once by themselves. Of bare totals, a rerun's replace those of the same job, shard and file.
std::int64_t add_runs(Transaction& db, insights::Comparer& comparer, std::size_t side, std::vector<RunId> runs) {
  std::ranges::sort(runs, std::greater{});
  std::map<std::tuple<std::string, std::int64_t, std::string>, RunId> counted;
  std::int64_t problems = 0;
  std::map<std::int64_t, std::set<std::int64_t>> shards;  // By their number.
  std::vector<insights::ComparedRun> all;
  for (const auto id : runs) {
    auto answer = storage::load_answer(db, id, true).value();
    const auto is_newest = [&](const std::string& file) {
      return counted.try_emplace({answer.run.job, answer.run.shard, file}, id).first->second == id;
    };
    shards[answer.run.shards].insert(answer.run.shard);
    auto& results = all.emplace_back(insights::ComparedRun{answer.run.job, storage::load_run_parts(db, id)});
    for (auto& judged : answer.failures) results.failures.push_back(std::move(judged.failure));
    auto unplaced = answer.run.unnamed_failures;
    for (const auto& totals : answer.totals) {
      unplaced -= totals.counts.failed;
      if (is_newest(totals.file)) comparer.add(side, totals);
    }
    if (!is_newest("")) continue;
    if (unplaced > 0) comparer.add(side, FileTotals{"", {.failed = unplaced}});
    problems += std::ssize(answer.problems);
  }
  comparer.add(side, all);
  for (const auto& [count, seen] : shards) problems += std::max<std::int64_t>(count - std::ssize(seen), 0);
  return problems;
}

void name_tests_and_failures(Transaction& db, Comparison& comparison, const insights::Comparer& comparer) {
  std::vector<TestId> ids;
  std::map<SignatureId, JudgedFailure> examples;
  std::vector<JudgedFailure*> outlines;
  for (const auto& file : comparison.files) {
    for (const auto& failing : file.failing) {
      ids.push_back(failing.test.id);
      if (examples.contains(failing.signature)) continue;
      outlines.push_back(&(examples[failing.signature] = {.failure = comparer.failure_of(failing)}));
    }
  }
  storage::fill_in_failures(db, outlines);
  for (auto& [signature, example] : examples) comparison.messages[signature] = std::move(example.failure.message);
  const auto tests = storage::find_tests(db, ids);
  for (auto& file : comparison.files) {
    for (auto& failing : file.failing) failing.test = tests.at(failing.test.id);
  }
}

}  // namespace

Result<Comparison> compare(const Service& service, const Call& call, const ComparisonQuery& query) {
  return read_project<Comparison>(service, call, [&](Transaction& db) -> Result<Comparison> {
    auto sides = query.runs.empty() ? sides_of_platforms(db, query) : sides_of_runs(db, query.runs);
    if (!sides) return fail(sides.error());
    if (sides->size() > most_sides)
      return fail(Errc::invalid, "That is {} columns, and {} is the most. Name fewer 'platforms' or 'runs'",
                  sides->size(), most_sides);
    insights::Comparer comparer{sides->size()};
    for (std::size_t side = 0; side < sides->size(); ++side)
      (*sides)[side].problems = add_runs(db, comparer, side, (*sides)[side].runs);
    const auto [first, last] = comparer.tests();
    storage::for_each_suite_and_file(db, first, last, [&](const Test& test) { comparer.count(test); });
    auto comparison = comparer.finish(std::move(*sides), db.project.settings.failure_budget);
    name_tests_and_failures(db, comparison, comparer);
    return comparison;
  });
}

}  // namespace deflake::service
