#include "insights/history.hpp"

#include "detectors/statistics.hpp"

namespace deflake::insights {
namespace {

constexpr std::size_t most_examples = 5;
constexpr std::size_t most_groups = 20;
constexpr std::size_t most_runs = 50;
constexpr std::size_t most_companions = 10;

CellState state_of(const PastResult& seen) {
  if (seen.result.attempts.empty()) return CellState::skipped;
  if (failures_in(seen.result.attempts) == 0) return CellState::passed;
  if (seen.result.machines_fault) return CellState::infrastructure;
  return seen.flaky ? CellState::flaky : CellState::failed;
}

void add_to_cell(GridCell& cell, const PastResult& seen) {
  if (const auto state = state_of(seen); state > cell.state) {
    cell.state = state;
    cell.run = seen.result.run;
  }
  cell.passes += passes_in(seen.result.attempts);
  cell.failures += failures_in(seen.result.attempts);
  cell.duration_ms = std::max(cell.duration_ms, seen.duration_ms);
}

// A branch's own breakage, or a machine's, says nothing of the test. Nor do passes alone say how it does in its suite.
void add_to_rate(GridRow& row, const PastResult& seen) {
  const auto state = state_of(seen);
  for (const char attempt : seen.result.attempts) {
    const auto failed = is_failure(attempt) ? 1 : 0;
    if (state == CellState::infrastructure) {
      row.failures_of_machines += failed;
    } else if (state == CellState::failed && !seen.change.trunk) {
      row.failures_on_branches += failed;
    } else if (std::islower(attempt) != 0) {
      ++row.executions_alone;
      row.failures_alone += failed;
    } else {
      ++row.executions;
      row.failures += failed;
    }
  }
}

}  // namespace

Grid grid_of(std::span<const PastResult> results) {
  Grid grid;
  std::map<std::string, GridRow> rows;
  CommitId shown;
  for (const auto& seen : results) {
    auto& row = rows.try_emplace(seen.platform, GridRow{seen.platform}).first->second;
    add_to_rate(row, seen);
    if (seen.commit_id != shown && grid.commits.size() == grid_commits) {
      grid.older = shown;
      continue;
    }
    if (std::exchange(shown, seen.commit_id) != seen.commit_id)
      grid.commits.push_back({seen.commit, seen.change, seen.result.time});
    auto& column = grid.commits.back();
    if (seen.change.trunk) column.change = seen.change;
    column.time = std::min(column.time, seen.result.time);
    row.cells.resize(grid.commits.size());
    add_to_cell(row.cells.back(), seen);
  }
  std::ranges::reverse(grid.commits);
  for (auto& [platform, row] : rows) {
    row.cells.resize(grid.commits.size());
    std::ranges::reverse(row.cells);
    if (row.failures > 0) row.low = detectors::rate_quantile(row.failures, row.executions, 0.025);
    if (row.failures < row.executions) row.high = detectors::rate_quantile(row.failures, row.executions, 0.975);
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

std::vector<FailureGroup> group_failures(std::span<const PastFailure> failures) {
  std::vector<FailureGroup> groups;
  std::map<SignatureId, std::size_t> indexes;
  for (const auto& seen : failures) {
    const auto [index, added] = indexes.try_emplace(seen.failure.signature, groups.size());
    auto& group = added ? groups.emplace_back(FailureGroup{seen.failure.signature}) : groups[index->second];
    ++group.failures;
    group.flaky += seen.flaky ? 1 : 0;
    group.platforms.insert(seen.platform);
    group.first = seen;
    if (group.examples.size() < most_examples) group.examples.push_back(seen);
  }
  std::ranges::stable_sort(groups, std::greater{}, &FailureGroup::failures);
  if (groups.size() > most_groups) groups.resize(most_groups);
  return groups;
}

std::vector<RunId> runs_to_compare(std::span<const PastFailure> failures) {
  std::vector<RunId> runs;
  for (const auto& seen : failures) {
    const auto run = seen.failure.run;
    if (runs.size() < most_runs && !seen.failure.incident && std::ranges::count(runs, run) == 0) runs.push_back(run);
  }
  return runs;
}

std::vector<Companion> companions_in(std::span<const TestSet> failed_by_run, std::span<const TestId> except) {
  std::map<TestId, std::int64_t> shared;
  for (const auto& failed : failed_by_run) {
    for (const auto test : failed) ++shared[test];
  }
  for (const auto test : except) shared.erase(test);
  const auto runs = std::ssize(failed_by_run);
  std::vector<Companion> companions;
  for (const auto& [test, count] : shared) {
    if (count >= 2 && count * 3 >= runs) companions.push_back({{test}, count, runs});
  }
  std::ranges::stable_sort(companions, std::greater{}, &Companion::shared_runs);
  if (companions.size() > most_companions) companions.resize(most_companions);
  return companions;
}

double worst_rate(const Grid& grid) {
  double rate = 0;
  for (const auto& row : grid.rows) {
    if (row.executions > 0)
      rate = std::max(rate, static_cast<double>(row.failures) / static_cast<double>(row.executions));
  }
  return rate > 0 ? rate : 0.03;
}

}  // namespace deflake::insights
