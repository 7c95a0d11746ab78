#include "detectors/verdicts/run_health.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::run_health_test {
namespace {

using namespace detectors;

// The runner says with 2 that it was interrupted.
std::string after_exit(std::optional<std::int64_t> code, bool explained = true) {
  Report report;
  report.explains_exit_code = explained;
  report.abort_codes = {2};
  return exit_problem({.exit_code = code}, report).value_or("none");
}

TEST_CASE("an exit code is a problem unless failed tests explain it") {
  const std::string crashed = " means that the runner crashed, timed out or could not start";
  check_rows({
      {"none was sent", after_exit(std::nullopt, false), "none"},
      {"success", after_exit(0, false), "none"},
      {"tests failed", after_exit(1), "none"},
      {"no test failed", after_exit(1, false),
       "The runner exited with code 1, which no failure in the report explains"},
      {"the runner's own code for giving up", after_exit(2),
       "Exit code 2 means that the runner was interrupted or could not do its work"},
      {"the last code that failures can explain", after_exit(123), "none"},
      {"that of timeout(1)", after_exit(124), "Exit code 124" + crashed},
      {"there is no signal 0", after_exit(128), "Exit code 128" + crashed},
      {"a shell's first signal", after_exit(129),
       "The runner died on signal 1 (exit code 129), so tests may not have run"},
      {"its last", after_exit(192), "The runner died on signal 64 (exit code 192), so tests may not have run"},
      {"beyond the signals", after_exit(193), "Exit code 193" + crashed},
      {"a signal as Python gives it", after_exit(-9),
       "The runner died on signal 9 (exit code -9), so tests may not have run"},
      {"beyond those", after_exit(-65), "Exit code -65" + crashed},
  });
}

// One test passed.
struct Upload {
  Counts counts{.passed = 1};
  std::vector<std::string> report_problems;
  std::int64_t exit_code = 0;
  std::int64_t unnamed = 0;
  bool partial = false;
  std::optional<std::int64_t> budget;
};

std::string problems(const Upload& upload) {
  Report report;
  report.counts = upload.counts;
  report.problems = upload.report_problems;
  report.unnamed_failures = upload.unnamed;
  return show_all(problems_of({.partial = upload.partial, .exit_code = upload.exit_code}, report,
                              {.failure_budget = upload.budget}));
}

TEST_CASE("a run's problems are its report's, its exit code, unnamed failures and having no test") {
  check_rows({
      {"all is well", problems({}), "none"},
      {"no test", problems({.counts = {}}),
       "No test ran. Mark the run 'partial' if tests were selected and none is normal"},
      {"no test in a partial run", problems({.counts = {}, .partial = true}), "none"},
      {"a skipped test is a test", problems({.counts = {.skipped = 1}}), "none"},
      {"an unnamed failure", problems({.unnamed = 1}), "The report counts 1 failure that it does not name"},
      {"as many as the budget", problems({.unnamed = 2, .budget = 2}), "none"},
      {"one more", problems({.unnamed = 3, .budget = 2}), "The report counts 3 failures that it does not name"},
      {"the report's come first, and partial lifts neither",
       problems({.report_problems = {"Cut off"}, .exit_code = 1, .partial = true}),
       "Cut off,The runner exited with code 1, which no failure in the report explains"},
  });
}

TEST_CASE("a job's usual tests are the lower quartile of its earlier runs") {
  const std::vector<RunSize> earlier{{100}, {10}, {90}, {80}, {95}};
  check_rows<std::int64_t>({
      {"one short run does not lower it", usual_tests({}, earlier), 80},
      {"one run is too few to know", usual_tests({}, std::vector<RunSize>{{100}}), 0},
      {"two are enough", usual_tests({}, std::vector<RunSize>{{100}, {90}}), 90},
      {"a partial run has none", usual_tests({.partial = true}, earlier), 0},
      {"nor has an isolated one", usual_tests({.isolated = true}, earlier), 0},
  });
}

std::string short_run(std::int64_t tests, std::int64_t usual) {
  return short_run_problem({.tests = tests, .usual_tests = usual}, defaults).value_or("none");
}

TEST_CASE("a run is short below three quarters of its usual tests, if five or more are missing") {
  const std::string advice = " or more, so it may have stopped at a failure. Mark it 'partial' if tests were selected";
  check_rows({
      {"three quarters", short_run(75, 100), "none"},
      {"one fewer", short_run(74, 100), "The run has 74 tests, where this job usually has 100" + advice},
      {"four are missing", short_run(1, 5), "none"},
      {"five are missing", short_run(1, 6), "The run has 1 test, where this job usually has 6" + advice},
      {"the usual number is unknown", short_run(1, 0), "none"},
  });
}

const JudgedFailure excused{.test = {1_test}, .judgement = {.excused = true}};
const JudgedFailure blocking{.test = {2_test}};
const JudgedFailure also_blocking{.test = {3_test}};

bool tolerated(const std::vector<JudgedFailure>& failures, std::int64_t unnamed = 0,
               std::optional<std::int64_t> budget = std::nullopt) {
  return failures_are_tolerated(failures, unnamed, {.failure_budget = budget});
}

TEST_CASE("failures are tolerated when they are excused or fit the budget") {
  check_rows<bool>({
      {"there are none", tolerated({}), true},
      {"all are excused", tolerated({excused}), true},
      {"one is not", tolerated({excused, blocking}), false},
      {"one is unnamed", tolerated({}, 1), false},
      {"as many as the budget", tolerated({excused, blocking, also_blocking}, 0, 2), true},
      {"one more, unnamed", tolerated({blocking, also_blocking}, 1, 2), false},
      {"a test that fails in two variants counts once", tolerated({blocking, blocking}, 0, 1), true},
  });
}

// All of the usual 100 tests ran and passed.
struct Judged {
  std::vector<JudgedFailure> failures;
  std::vector<std::string> problems;
  std::int64_t tests = 100;
  std::int64_t unnamed = 0;
  std::optional<std::int64_t> unstable_issue;
};

std::string concluded(const Judged& given) {
  RunAnswer answer{.run = {.tests = given.tests,
                           .unnamed_failures = given.unnamed,
                           .usual_tests = 100,
                           .unstable_issue = given.unstable_issue},
                   .problems = given.problems,
                   .failures = given.failures};
  conclude(answer, defaults);
  return join_present({answer.run.ok ? "ok" : "not ok", join(answer.problems, ","), join(answer.warnings, ",")}, ": ");
}

TEST_CASE("a run is ok when it has no problem and every failure is excused") {
  check_rows({
      {"nothing failed", concluded({}), "ok"},
      {"an excused failure", concluded({.failures = {excused}}), "ok"},
      {"one that is not", concluded({.failures = {excused, blocking}}), "not ok"},
      {"an unnamed one", concluded({.unnamed = 1}), "not ok"},
      {"a problem", concluded({.problems = {"Cut off"}}), "not ok: Cut off"},
      {"a short run in which nothing failed", concluded({.tests = 74}), "ok"},
      {"one that excuses alone would carry", concluded({.failures = {excused}, .tests = 74}),
       "not ok: " + short_run(74, 100)},
      {"one that fails anyway", concluded({.failures = {blocking}, .tests = 74}), "not ok"},
      {"an unstable job, whatever went wrong",
       concluded({.failures = {blocking}, .problems = {"Cut off"}, .unstable_issue = 5}),
       "ok: Cut off: Issue 5 calls this job unstable, so nothing in it blocks"},
  });
}

}  // namespace
}  // namespace deflake::tables::run_health_test
