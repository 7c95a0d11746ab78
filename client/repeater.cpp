#include "client/repeater.hpp"

#include "client/terminal.hpp"

namespace deflake::client {

Result<void> Repeater::repeat(double minutes) {
  using Seconds = std::chrono::duration<double>;
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds{minutes * 60});
  const auto total = left();
  ProgressBar progress{"execution", total};
  for (std::int64_t repeats = 1; repeats > 0 && left() > 0 && stop_signal() == 0 && !results_.has_problems();) {
    const auto start = Clock::now();
    const auto in_time = round(repeats, deadline);
    if (!in_time) return fail(in_time.error());
    if (left() > 0) progress.show(total - left());
    if (!*in_time) break;
    repeats =
        detectors::repeats_of_next_round(repeats, Seconds{Clock::now() - start}.count(),
                                         Seconds{deadline - Clock::now()}.count(), alone_ && command_.repeats_tests());
  }
  return {};
}

Result<wire::Answer> Repeater::upload() {
  if (results_.empty()) return wire::Answer{};
  session_.run["partial"] = "true";
  session_.run["isolated"] = alone_ ? "true" : "false";
  session_.run.erase("shard");
  return session_.submit({results_.file()});
}

std::int64_t Repeater::left() const {
  std::int64_t sum = 0;
  for (const auto& goal : goals_) sum += goal.left();
  return sum;
}

// Returns whether it ended in time.
Result<bool> Repeater::round(std::int64_t repeats, Clock::time_point deadline) {
  runners::Selection selection{runners::Selection::Mode::only, {}, repeats};
  for (const auto& goal : goals_) {
    if (goal.left() == 0) continue;
    selection.tests.push_back(goal.test);
    selection.repeat = std::min(selection.repeat, goal.left());
  }
  const auto invocation = command_.invoke(alone_ ? selection : runners::Selection{}, deadline);
  if (!invocation) return fail(invocation.error());
  if (invocation->timed_out) say_warning("the time budget ran out");
  if (invocation->timed_out || stop_signal() != 0) return false;
  const auto report = invocation->read(session_.run);
  detectors::count_round(goals_, report);
  if (report.problems.empty()) {
    const auto names = detectors::names_of_tests(selection.tests);
    results_.add(report, alone_, &names);
  } else if (!detectors::matched_no_test(report, invocation->exit_code, !invocation->files.empty())) {
    results_.add_problems(report.problems);
    std::fputs(invocation->output.c_str(), stderr);
  }
  return true;
}

}  // namespace deflake::client
