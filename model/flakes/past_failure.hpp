#pragma once

#include "model/flakes/test_result.hpp"
#include "model/runs/run.hpp"

namespace deflake {

// A stored failure with the facts of its run.
struct PastFailure {
  Failure failure;
  CommitId commit_id;
  std::string commit;
  std::string platform;
  Change change;
  TimePoint time;
  std::int64_t passes_on_commit = 0;  // These two are known for flakes only.
  std::int64_t failures_on_commit = 0;
  std::optional<std::int64_t> attempt;
  std::string job;
  std::string ci_run;
  std::string log_url;
  std::string producer;
  std::int64_t run_ms = 0;
  bool isolated = false;
  bool run_ok = false;
  bool excused = false;
  bool flaky = false;  // By detectors::is_flaky.

  TestResult result() const {
    return {failure.run, time, attempt, job, ci_run, failure.attempts, failure.is_machines_fault()};
  }
};

// A failure of this run, as it will be read back, but without its text.
inline PastFailure as_past(const Run& run, const Failure& failure) {
  return {.failure = {.run = run.id,
                      .test = failure.test,
                      .variant = failure.variant,
                      .attempts = failure.attempts,
                      .signature = failure.signature,
                      .signatures = failure.signatures,
                      .incident = failure.incident,
                      .infrastructure = failure.infrastructure,
                      .flakiness = failure.flakiness},
          .commit_id = run.commit_id,
          .platform = run.platform,
          .time = run.time,
          .attempt = run.attempt,
          .job = run.job,
          .ci_run = run.ci_run};
}

}  // namespace deflake
