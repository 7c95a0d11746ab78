#include "detectors/quarantine/repeats.hpp"

#include <cmath>

namespace deflake::detectors {
namespace {

// A client's list is of one platform.
const Progress* progress_on_platform(const ClientList::Entry& entry) {
  const auto& progress = entry.listing.progress;
  return progress && !progress->empty() ? &progress->front() : nullptr;
}

const Progress* progress_of_test(const ClientList& list, TestId test) {
  for (const auto& entry : list.entries) {
    const auto* progress = progress_on_platform(entry);
    if (progress != nullptr && std::ranges::count(entry.tests, test, &Test::id) > 0) return progress;
  }
  return nullptr;
}

}  // namespace

std::vector<PassGoal> goals_for_release(const ClientList& list) {
  std::map<TestId, std::int64_t> lacking;
  for (const auto& entry : list.entries) {
    const auto* progress = progress_on_platform(entry);
    if (progress == nullptr) continue;
    for (const auto& test : entry.tests)
      lacking[test.id] = std::max(lacking[test.id], progress->passes_needed - progress->passes);
  }
  std::vector<PassGoal> goals;
  for (const auto& test : list.tests({}))
    goals.push_back({test, std::max(lacking[test.id], list.settings.release_min_passes)});
  return goals;
}

bool counts_alone(const ClientList& list, TestId test) {
  const auto* progress = progress_of_test(list, test);
  return progress == nullptr || progress->isolated_passes_count;
}

std::int64_t passes_to_prove_whole(const ClientList& list, TestId test) {
  const auto* progress = progress_of_test(list, test);
  return progress == nullptr ? list.settings.release_min_passes : progress->passes_needed;
}

void count_round(std::span<PassGoal> goals, const Report& report) {
  std::map<std::pair<std::string_view, std::string_view>, PassGoal*> open;
  for (auto& goal : goals) {
    if (goal.left() == 0) continue;
    open[{goal.test.suite, goal.test.name}] = &goal;
    goal.missing = goal.counts.total() == 0 || report.problems.empty();
  }
  for (const auto& execution : report.executions) {
    const auto found = open.find({execution.suite, execution.name});
    if (found == open.end() || execution.outcome == Outcome::skipped || execution.replayed) continue;
    found->second->missing = false;
    if (report.problems.empty()) found->second->counts.add(execution.outcome);
  }
}

std::int64_t repeats_of_next_round(std::int64_t repeats, double seconds_taken, double seconds_left, bool can_grow) {
  const auto fitting = static_cast<double>(repeats) * seconds_left / seconds_taken;
  if (fitting < 1) return 0;
  return can_grow ? std::llround(std::clamp(fitting / 2, 1.0, static_cast<double>(repeats) * 4)) : repeats;
}

bool matched_no_test(const Report& report, int exit_code, bool wrote_report) {
  if (report.counts.passed + report.counts.failed > 0) return false;
  if (!wrote_report) return exit_code == 0;
  return (exit_code == 1 || exit_code == 4) && !report.explains_exit_code && report.problems.size() == 1;
}

}  // namespace deflake::detectors
