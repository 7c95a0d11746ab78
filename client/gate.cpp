#include "client/gate.hpp"

#include "client/causes/recipe.hpp"
#include "client/door/door.hpp"
#include "client/rerun_timer.hpp"
#include "client/supplement.hpp"
#include "client/terminal.hpp"
#include "detectors/door/repeats.hpp"
#include "detectors/verdicts/time_limit.hpp"

namespace deflake::client {
namespace {

using runners::Selection;

// The invocations of the command: the first, and those that settle its failures and supply its proofs.
class Rounds {
 public:
  Rounds(const Invoker& command, Judge& judge, const GateOptions& options, const Selection& whole,
         const Invocation& first)
      : command_{command}, judge_{judge}, options_{options}, whole_{whole}, first_{first} {
    added_.add_problems(first_.account.problems);
    judge_.run["exit_code"] = std::to_string(first_.exit_code);
    if (first_.account.finished) judge_.run["finished"] = *first_.account.finished ? "true" : "false";
    if (first_.exit_code != 0 && !first_.exit_is_plain && !options_.bare) judge_.run["explained"] = "false";
  }

  // Returns what there is to upload.
  std::vector<File> play() {
    first_results_ = first_.read(judge_.run);
    // Nothing that another invocation shows could make a run with a problem green.
    if (first_results_.problems.empty()) go_on();
    added_.recipe = recipe_of(command_, first_, first_results_);  // Last, since no preview needs it.
    return files();
  }

 private:
  void go_on() {
    Door door{{command_, judge_, whole_, first_, first_results_, added_.vetting, [&] { return files(); }, outputs_,
               options_.retry_timeout}};
    door.follow_renames();
    settle();
    if (options_.retries == 0 || budget() == 0 || stop_signal() != 0) return;
    door.vet(budget(), alone_);
    if (stop_signal() != 0) added_.add_problems({fmt::format("The vetting was stopped by signal {}", stop_signal())});
  }

  std::vector<File> files() const {
    auto files = first_.files;
    files.push_back(added_.file());
    return files;
  }

  void settle() {
    const auto& counts = first_results_.counts;
    const bool is_whole = first_.account.finished == true && counts.skipped == 0;
    if (counts.failed == 0 || (options_.retries == 0 && first_.exit_is_plain && is_whole)) return;
    for (bool goes_on = true; goes_on;) goes_on = retry() || answer_doubts();
  }

  double usual_budget() const {
    return detectors::budget_for(first_.took.count(), judge_.list() ? judge_.list()->settings : Settings{});
  }
  double budget() const { return options_.vet_budget.value_or(usual_budget()); }

  Report results() const {
    auto report = read_files(files(), judge_.run);
    return report ? std::move(*report) : Report{};
  }

  bool is_over() const { return stop_signal() != 0 || added_.has_problems() || hung_ == detectors::most_hung_reruns; }

  // Each test that it was to settle has failed once more. Nothing that passed in it counts.
  void count_as_hung(const Selection& selection, Report partial, double limit) {
    const auto message = fmt::format("The rerun did not end in time, and was killed after {:.0f} s", limit);
    say_warning(message + ". That counts as a failure; --retry-timeout sets the limit");
    ++hung_;
    auto earlier = results();
    const auto names =
        detectors::names_of_tests(selection.is_only() ? selection.tests : detectors::unsettled_tests(earlier));
    std::erase_if(partial.executions, [&](const Execution& test) {
      return test.outcome != Outcome::failed || names.contains(detectors::name_of_test(test));
    });
    std::set<std::pair<detectors::TestName, std::string_view>> counted;
    for (auto test : earlier.executions) {
      const auto name = detectors::name_of_test(test);
      if (test.outcome != Outcome::failed || !names.contains(name) || !counted.emplace(name, test.variant).second)
        continue;
      test.message = partial.text.keep(fmt::format("{}\nAt first: {}", message, test.message));
      test.trace = "";
      test.duration_ms = unknown_duration;
      partial.executions.push_back(test);
    }
    if (added_.add(partial, selection.is_only()) == 0) added_.add_problems({message});
  }

  // Returns whether any test ran. Whatever fails counts, whether or not it was asked for.
  bool invoke(Selection selection) {
    if (is_over()) return false;
    selection.first = &whole_;
    RerunTimer timer{selection, first_, first_results_, judge_, options_.retry_timeout};
    const bool may_go_on =
        !selection.is_only() && !first_.exit_is_plain && !options_.bare && options_.retry_timeout == 0;
    outputs_.keep();
    const auto invocation =
        command_.invoke(selection, {.is_overdue = [&] { return timer.is_up(); }, .only_until_report = may_go_on});
    if (!invocation) {
      say_warning("cannot run the command again: " + invocation.error().detail);
      return false;
    }
    spent_ += invocation->took;
    auto report = invocation->read(judge_.run);
    if (invocation->timed_out) return count_as_hung(selection, std::move(report), timer.limit()), true;
    added_.add_problems(report.problems, "On a rerun: ");
    const bool ran = added_.add(report, selection.is_only()) > 0;
    if (selection.is_only()) return ran;
    reran_whole_ = true;
    const bool succeeded =
        invocation->exit_code == 0 && report.problems.empty() && detectors::unsettled_tests(report).empty();
    if (succeeded || invocation->account.finished == true) judge_.run["finished"] = "true";
    if (succeeded) judge_.run["explained"] = "true";
    return ran || succeeded;
  }

  bool rerun(std::vector<Test> tests) {
    if (tests.empty()) return false;
    const auto count = count_of(std::ssize(tests), "test");
    if (alone_) {
      say_note(fmt::format("rerunning what failed for {}", count));
      if (invoke({Selection::Mode::only, std::move(tests)})) return true;
      if (is_over()) return false;
      alone_ = false;
    }
    say_note(fmt::format("rerunning the command for {}", count));
    return invoke(whole_);
  }

  // Each test has its retries, also one that first fails in a later invocation.
  bool retry() {
    if (options_.retries == 0 || is_over()) return false;
    const auto report = results();
    auto tests = detectors::unsettled_tests(report);
    std::erase_if(tests, [&](const Test& test) { return ++retries_[{test.suite, test.name}] > options_.retries; });
    if (rerun(std::move(tests))) return true;
    if (reran_whole_ || !detectors::fails_otherwise_alone(report)) return false;
    say_note("a test fails in another way when alone, so the whole command runs once more");
    return invoke(whole_);
  }

  bool answer_doubts() {
    if (is_over()) return false;
    const auto verdict = judge_.preview(files());
    if (!verdict) return false;
    const auto report = results();
    const auto doubts = detectors::doubts_in(*verdict, reran_whole_);
    if (options_.retries > 0) {
      auto tests = detectors::unsettled_tests(report);
      std::erase_if(tests, [&](const Test& test) { return !doubts.to_rerun.contains({test.suite, test.name}); });
      if (doubts.is_red_meanwhile) {
        const bool has_time = spent_.count() <= usual_budget();
        return has_time && attempts_to_settle_++ < detectors::most_attempts_while_red && rerun(std::move(tests));
      }
      if (!tests.empty() && attempts_to_settle_++ < detectors::most_attempts_to_settle) return rerun(std::move(tests));
      if (doubts.whole_command) {
        say_note("a test passed only alone, so the whole command runs once more");
        return invoke(whole_);
      }
    }
    return doubts.needs_success && seek_success(detectors::tests_to_leave_out(report, *verdict));
  }

  bool seek_success(std::vector<Test> left_out) {
    // A test that keeps failing, and cannot be left out, is not worth every one of those runs.
    const bool is_stuck = !command_.selects_tests() && !left_out.empty() && runs_to_succeed_ > 1;
    if (is_stuck || runs_to_succeed_++ == detectors::most_runs_to_succeed) return false;
    say_note("what failed is excused, so the command runs again to show that nothing else fails");
    if (left_out.empty() || !command_.selects_tests()) return invoke(whole_);
    say_note(fmt::format("it leaves out {}", count_of(std::ssize(left_out), "excused test")));
    left_out.insert(left_out.end(), whole_.tests.begin(), whole_.tests.end());
    return invoke({Selection::Mode::except, std::move(left_out)}) || invoke(whole_);
  }

  const Invoker& command_;
  Judge& judge_;
  const GateOptions& options_;
  const Selection& whole_;
  const Invocation& first_;
  Report first_results_;
  Supplement added_;
  bool alone_ = first_.can_retry_alone || (options_.bare && command_.selects_tests());
  KeptOutputs outputs_{first_};
  Seconds spent_{};  // On later invocations.
  bool reran_whole_ = false;
  int hung_ = 0;
  std::map<detectors::TestName, std::int64_t> retries_;
  std::int64_t attempts_to_settle_ = 0;
  std::int64_t runs_to_succeed_ = 0;
};

Selection obey_list(Judge& judge, bool skip_disabled) {
  const auto& list = judge.list();
  if (!list) return {};
  judge.run.try_emplace("list_version", std::to_string(list->version));
  if (!skip_disabled) return {};
  judge.run["list_mode"] = "skip";
  return {Selection::Mode::except, list->tests_to_skip(ParameterReader{judge.run}.issues("fixes"))};
}

}  // namespace

Result<GateResult> run_gate(const Invoker& command, Judge& judge, const GateOptions& options) {
  const auto whole = obey_list(judge, options.skip_disabled);
  const auto first = command.invoke(whole, {});
  if (!first) return fail(Errc::malformed, "{}", first.error().detail);
  const auto files = Rounds{command, judge, options, whole, *first}.play();
  auto verdict = judge.submit(files);
  const int code = detectors::exit_code_of_gate(verdict && verdict->run.ok, first->exit_code, stop_signal());
  return GateResult{std::move(verdict), code};
}

}  // namespace deflake::client
