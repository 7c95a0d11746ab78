#include "client/repeater.hpp"

#include "client/terminal.hpp"

namespace deflake::client {
namespace {

std::int64_t passes_left(std::span<const detectors::PassGoal> goals) {
  std::int64_t sum = 0;
  for (const auto& goal : goals) sum += goal.left();
  return sum;
}

runners::Selection select_open(std::span<const detectors::PassGoal> goals, std::int64_t repeats) {
  runners::Selection selection{runners::Selection::Mode::only, {}, repeats};
  for (const auto& goal : goals) {
    if (goal.left() == 0) continue;
    selection.tests.push_back(goal.test);
    selection.repeat = std::min(selection.repeat, goal.left());
  }
  return selection;
}

}  // namespace

Result<Supplement> repeat_tests(const TestCommand& command, const Parameters& run, std::span<detectors::PassGoal> goals,
                                bool alone, Clock::time_point deadline) {
  const auto total = passes_left(goals);
  ProgressBar progress{"execution", total};
  Supplement results;
  for (std::int64_t repeats = 1; repeats > 0 && passes_left(goals) > 0 && Clock::now() < deadline &&
                                 stop_signal() == 0 && !results.has_problems();) {
    const auto start = Clock::now();
    const auto selection = select_open(goals, repeats);
    const auto invocation = command.invoke(alone ? selection : runners::Selection{}, {true, is_past(deadline)});
    if (!invocation) return fail(invocation.error());
    if (invocation->timed_out) say_warning("the time budget ran out");
    if (invocation->timed_out || stop_signal() != 0) break;

    const auto report = invocation->read(run);
    detectors::count_round(goals, report);
    if (report.problems.empty()) {
      const auto names = detectors::names_of_tests(selection.tests);
      results.add(report, alone, &names);
    } else if (!detectors::matched_no_test(report, invocation->exit_code, !invocation->files.empty())) {
      results.add_problems(report.problems);
      std::fputs(invocation->output.c_str(), stderr);
    }
    if (const auto left = passes_left(goals); left > 0) progress.show(total - left);
    repeats = detectors::repeats_of_next_round(repeats, Seconds{Clock::now() - start}.count(), seconds_until(deadline),
                                               alone && command.repeats_tests());
  }
  return results;
}

Result<wire::Answer> upload_repeats(Session& session, const Supplement& results, bool alone) {
  if (results.empty()) return wire::Answer{};
  session.run["partial"] = "true";
  session.run["isolated"] = alone ? "true" : "false";
  session.run.erase("shard");
  return session.submit({results.file()});
}

}  // namespace deflake::client
