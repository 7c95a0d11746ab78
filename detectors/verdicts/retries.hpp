#pragma once

#include "model/runs/report.hpp"
#include "model/verdicts/verdict.hpp"

// What `deflake run` tries again, and how it ends.
namespace deflake::detectors {

using TestName = std::pair<std::string, std::string>;  // Its suite and its name.
using TestNames = std::set<TestName>;
inline TestName name_of_test(const Execution& test) { return {std::string{test.suite}, std::string{test.name}}; }
Test test_of(const Execution& test);  // Without an id, and with its folder from the run's.
TestNames names_of_tests(std::span<const Test> tests);

// The tests that failed and, in that variant, never passed.
std::vector<Test> unsettled_tests(const Report& report);

inline bool passed_only_alone(const Failure& failure) {
  return (failure.flakiness == Flakiness::flaky || contains(failure.attempts, "p")) && !failure.passed_in_suite;
}

// A flake whose retries nearly always fail could ask for hundreds.
constexpr std::int64_t most_attempts_to_settle = 30;
// One that is no longer excused gets more, while there is time. Nine retries in ten may fail, and then so many all do
// less than one time in 500.
constexpr std::int64_t most_attempts_while_red = 60;

// Whether one of the tests that never passed has failed alone in another way than among its neighbours. It may need
// them.
bool fails_otherwise_alone(const Report& report);

// What a verdict still takes on trust, or still lacks.
struct Doubts {
  // Flaky tests that have not passed. One that is excused may be a regression, and one that is not may be a flake.
  TestNames to_rerun;
  bool whole_command = false;  // A test passed only alone, which may be another test's doing.
  // Every failure is excused, and the command has yet to show that nothing hid behind them.
  bool needs_success = false;
  bool is_red_meanwhile = false;  // Some of `to_rerun` are not excused, so it is safe to give up on them.
};

// There are none in a run that is red for another reason, as it is not worth more time.
Doubts doubts_in(const RunAnswer& verdict, bool reran_whole_command);

// A run that is red whatever its repeats show is not. One that is red for a flake is, since its rate is yet unknown.
bool is_worth_vetting(const RunAnswer& verdict);

// The failed tests to leave out when the command must succeed. A flake gets one more chance to pass, as its neighbours
// and the coverage may need it.
std::vector<Test> tests_to_leave_out(const Report& report, const RunAnswer& verdict);

// Each such run may meet another flake.
constexpr std::int64_t most_runs_to_succeed = 4;

// `signal` is the one that asked the client to stop, or 0.
int exit_code_of_gate(bool ok, int command_exit_code, int signal);

}  // namespace deflake::detectors
