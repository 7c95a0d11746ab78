#include "insights/history.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "detectors/statistics.hpp"
#include "model/ids.hpp"
#include "model/runs/failure.hpp"

namespace deflake::insights {
namespace {

constexpr std::size_t most_examples = 5;
constexpr std::size_t most_groups = 20;

CellState state_of(const PastResult& seen) {
  if (seen.attempts.empty()) return CellState::skipped;
  if (failures_in(seen.attempts) == 0) return CellState::passed;
  if (seen.machines_fault) return CellState::infrastructure;
  return seen.flaky ? CellState::flaky : CellState::failed;
}

void add_to_cell(GridCell& cell, const PastResult& seen) {
  if (const auto state = state_of(seen); state > cell.state) {
    cell.state = state;
    cell.run = seen.run;
  }
  cell.passes += passes_in(seen.attempts);
  cell.failures += failures_in(seen.attempts);
  cell.duration_ms = std::max(cell.duration_ms, seen.duration_ms);
}

// A branch's own breakage, or a machine's, says nothing of the test.
void add_to_rate(GridRow& row, const PastResult& seen) {
  const auto state = state_of(seen);
  if (state == CellState::infrastructure || (state == CellState::failed && !seen.change.trunk)) return;
  row.failures += failures_in(seen.attempts);
  row.executions += std::ssize(seen.attempts);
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
      grid.commits.push_back({seen.commit, seen.change, seen.time});
    auto& column = grid.commits.back();
    if (seen.change.trunk) column.change = seen.change;
    column.time = std::min(column.time, seen.time);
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

std::vector<FailureGroup> group_failures(std::span<const Occurrence> failures) {
  std::vector<FailureGroup> groups;
  std::map<SignatureId, std::size_t> places;
  for (const auto& seen : failures) {
    const auto [place, added] = places.try_emplace(seen.failure.signature, groups.size());
    auto& group = added ? groups.emplace_back(FailureGroup{seen.failure.signature}) : groups[place->second];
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

}  // namespace deflake::insights
