#include "client/rerun_timer.hpp"

#include <limits>

#include "detectors/verdicts/retries.hpp"
#include "detectors/verdicts/time_limit.hpp"

namespace deflake::client {

RerunTimer::RerunTimer(const runners::Selection& selection, const Invocation& first, const Report& results,
                       Judge& judge, double given)
    : limit_{given} {
  if (given > 0) return;
  const auto took = first.took.count();
  if (!selection.is_only()) {
    limit_ = detectors::time_limit_of_all(took);
    by_history_ = [&judge, took, stopped_early = first.account.finished == false] {
      const auto usual = judge.usual_duration({}).count();
      return stopped_early && usual == 0 ? std::numeric_limits<double>::infinity()
                                         : detectors::time_limit_of_all(took + usual);
    };
    return;
  }
  const auto names = detectors::names_of_tests(selection.tests);
  double chosen = 0;
  double all = 0;
  for (const auto& execution : results.executions) {
    const auto seconds = std::max(execution.duration_ms, 0) / 1000.0;
    all += seconds;
    if (names.contains(detectors::name_of_test(execution))) chosen += seconds;
  }
  // Tests that ran side by side hide the overhead, and another test may have paid for a fixture that they share.
  const auto overhead = std::max(took - all, took / 2);
  limit_ = detectors::time_limit_of_some(chosen, overhead);
  by_history_ = [&judge, &selection, overhead] {
    return detectors::time_limit_of_some(judge.usual_duration(selection.tests).count(), overhead);
  };
}

bool RerunTimer::is_up() {
  const auto spent = Seconds{Clock::now() - start_}.count();
  if (spent > limit_ && by_history_) limit_ = std::max(limit_, std::exchange(by_history_, nullptr)());
  return spent > limit_;
}

}  // namespace deflake::client
