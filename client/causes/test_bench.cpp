#include "client/causes/test_bench.hpp"

#include <future>
#include <thread>

#include "client/causes/recipe.hpp"
#include "client/terminal.hpp"
#include "detectors/causes/orders.hpp"
#include "detectors/quarantine/repeats.hpp"
#include "detectors/runs/headline.hpp"
#include "detectors/verdicts/retries.hpp"

namespace deflake::client {
namespace {

using runners::Selection;

constexpr int copies_beside_it = 3;
constexpr unsigned spinners_for_each_core = 3;
constexpr double seconds_of_grace = 60;
constexpr double times_the_longest = 20;  // A launch that takes longer than that has hung.

Selection selection_for(const Conditions& conditions, const Test& test, bool with_test) {
  static const Selection of_the_job;
  if (conditions.whole) return {.seeds = conditions.seeds};
  Selection selection{.mode = Selection::Mode::only, .first = &of_the_job, .in_order = true, .seeds = conditions.seeds};
  for (const auto& other : conditions.after) {
    if (conditions.after_each && !selection.tests.empty() && with_test) selection.tests.push_back(test);
    selection.tests.push_back(other);
  }
  if (with_test) selection.tests.push_back(test);
  return selection;
}

Manner manner_for(const Conditions& conditions, Clock::time_point limit) {
  Manner manner{true, is_past(limit)};
  if (!conditions.time_zone.empty()) manner.variables["TZ"] = conditions.time_zone;
  if (conditions.date.empty()) return manner;
  // Builds go by the times of files, and timeouts by the steady clock.
  manner.launcher = {"faketime", "-m", "--exclude-monotonic", conditions.date};
  manner.variables["NO_FAKE_STAT"] = "1";
  return manner;
}

std::vector<std::jthread> keep_cores_busy() {
  std::vector<std::jthread> spinners;
  while (spinners.size() < std::size_t{spinners_for_each_core} * std::max(std::thread::hardware_concurrency(), 1U)) {
    spinners.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) continue;
    });
  }
  return spinners;
}

bool has_died(const Invocation& invocation) {
  return invocation.timed_out || invocation.exit_code > 128 || invocation.exit_code < 0;
}

bool ran_all(const std::vector<Test>& tests, const Report& report) {
  auto missing = detectors::names_of_tests(tests);
  for (const auto& test : report.executions) {
    if (test.outcome != Outcome::skipped) missing.erase(detectors::name_of_test(test));
  }
  return missing.empty();
}

}  // namespace

Result<Invocation> TestBench::launch(const Conditions& conditions, bool with_test) {
  if (clears_leftovers_) leftovers_->put_aside();
  const auto usual = conditions.is_alone() ? longest_alone_ : longest_whole_;
  const auto limit = usual == 0 ? deadline_ : std::min(deadline_, after(seconds_of_grace + times_the_longest * usual));
  const auto selection = selection_for(conditions, test_, with_test);
  const auto invoke = [&] { return command_.invoke(selection, manner_for(conditions, limit)); };
  const auto spinners = conditions.load == Load::cores ? keep_cores_busy() : std::vector<std::jthread>{};
  // They are only its load. Were any failure among them its own, more tries would pass for a higher rate.
  std::vector<std::future<Result<Invocation>>> copies;
  while (conditions.load == Load::copies && std::ssize(copies) < copies_beside_it)
    copies.push_back(std::async(std::launch::async, invoke));
  launches_ += 1 + std::ssize(copies);
  auto invocation = invoke();
  if (invocation && !invocation->timed_out && conditions.after.empty()) {
    auto& longest = conditions.whole ? longest_whole_ : longest_alone_;
    longest = std::max(longest, invocation->took.count());
  }
  return invocation;
}

// Any attempt that fails counts, such as one that the runner has retried.
void TestBench::adopt(const Report& report, Trial& trial) {
  for (const auto& execution : report.executions) {
    if (execution.name != test_.name || execution.suite != test_.suite || execution.outcome == Outcome::skipped ||
        execution.replayed || trial.failed())
      continue;
    if (!execution.file.empty()) test_.file = execution.file;
    if (!execution.selector.empty()) test_.selector = execution.selector;
    trial.result = execution.outcome == Outcome::failed ? Trial::Result::failed : Trial::Result::passed;
    trial.message = trial.failed() ? detectors::headline_of(execution.message, execution.trace) : "";
  }
}

Trial TestBench::judge(const Conditions& conditions, const Invocation& invocation) {
  const auto report = invocation.read({});
  const bool broke =
      has_died(invocation) || (!report.problems.empty() &&
                               !detectors::matched_no_test(report, invocation.exit_code, !invocation.files.empty()));
  Trial trial{broke ? Trial::Result::spoiled : Trial::Result::absent,
              invocation.timed_out      ? "It hung, and was killed"
              : report.problems.empty() ? ""
                                        : report.problems.front(),
              invocation.took.count(), !broke && ran_all(conditions.after, report)};
  output_ = invocation.output;
  adopt(report, trial);
  if (conditions.whole) trial.workers = workers_of(invocation, report);
  if (trial.ran() || !has_died(invocation) || conditions.whole) return trial;
  // The death is its own, if the others live without it.
  const auto others = conditions.is_alone() ? Invocation{} : launch(conditions, false);
  if (others && !has_died(*others)) trial.result = Trial::Result::failed;
  if (trial.failed() && !invocation.timed_out)
    trial.message = fmt::format("It crashed, with exit code {}", invocation.exit_code);
  return trial;
}

Trial TestBench::try_once(const Conditions& conditions) {
  if (is_over()) return {};
  const auto invocation = launch(conditions, true);
  if (!invocation) return {Trial::Result::spoiled, invocation.error().detail};
  return stop_signal() != 0 || (invocation->timed_out && is_over()) ? Trial{} : judge(conditions, *invocation);
}

Trial TestBench::run(const Conditions& conditions) {
  const bool is_plain = conditions.after.empty() && conditions.seeds.empty() && conditions.time_zone.empty() &&
                        conditions.date.empty() && conditions.load == Load::none;
  if (is_plain && !conditions.whole && first_alone_) return *std::exchange(first_alone_, std::nullopt);
  if (is_plain && conditions.whole && first_whole_)
    return judge(conditions, *std::exchange(first_whole_, std::nullopt));
  return try_once(conditions);
}

const std::vector<Test>& TestBench::all_tests() {
  if (all_tests_) return *all_tests_;
  announce("running the whole command, to see which tests it has");
  all_tests_.emplace();
  auto invocation = launch({.whole = true}, true);
  if (!invocation) return *all_tests_;
  output_ = invocation->output;
  for (auto& worker : workers_of(*invocation, invocation->read({})))
    std::ranges::move(worker.tests, std::back_inserter(*all_tests_));
  first_whole_ = std::move(*invocation);
  return *all_tests_;
}

Result<void> TestBench::find(const TypedTest& typed) {
  if (test_.name.empty()) test_ = guess_test(typed, command_.has_suites()).value_or(Test{});
  auto trial = test_.name.empty() ? Trial{Trial::Result::absent} : try_once({});
  if (!trial.ran() && !is_over() && !typed.text.empty()) {
    const auto found = choose_test(all_tests(), typed, "run by this command");
    if (!found && !is_over() && trial.result != Trial::Result::spoiled && !all_tests().empty())
      return fail(found.error());
    if (found) test_ = *found, trial = try_once({});
  }
  if (trial.ran()) return void(first_alone_ = std::move(trial)), Result<void>{};
  if (is_over()) return fail(Errc::invalid, "it was stopped before the test had run once");
  return fail(Errc::not_found, "the command does not run {} by itself. {}",
              quote(test_.name.empty() ? typed.text : test_.name),
              trial.result == Trial::Result::spoiled ? trial.message : "It ended: " + keep_ends(trim(output_), 600));
}

void TestBench::announce(const std::string& what) {
  if (!is_over()) say_note(fmt::format("{} ({} so far)", what, count_of(launches_, "launch", "launches")));
}

bool TestBench::clear_leftovers() { return clears_leftovers_ = leftovers_ && leftovers_->put_aside(); }

void TestBench::restore_leftovers() {
  clears_leftovers_ = false;
  leftovers_->put_back();
}

}  // namespace deflake::client
