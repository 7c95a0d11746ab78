#pragma once

#include "detectors/runs/results.hpp"
#include "model/verdicts/verdict.hpp"

// What can be wrong with a run as a whole, whatever its tests say.
namespace deflake::detectors {

// What is wrong with the way the runner ended, if anything. The passes of such a run are not reliable:
// after a crash, runners leave the previous report in place or write tests that never ran as passed.
std::optional<std::string> exit_problem(const Run& run, const Report& report);

// The report's own problems, and those that only the run's parameters reveal.
std::vector<std::string> problems_of(const Run& run, const Report& report, const Settings& settings);

// How far a run's results may bear on other runs.
Trust trust_in(const Run& run, const Report& report);

// What is usual for a job is taken from so many of its runs.
constexpr std::size_t usual_runs = 20;

// The first so many of `newest` that are whole. A short run with a failure may have stopped there, and is not.
std::vector<RunSize> whole_runs(std::vector<RunSize> newest, const Settings& settings);

// Then its size says nothing about whether it finished.
inline bool chose_its_tests(const Run& run) { return run.partial || run.isolated; }

// How many tests the shard's `earlier` runs lead us to expect; 0 where they are too few, or this run chose its tests.
std::int64_t usual_tests(const Run& run, std::span<const RunSize> earlier);

// A run with far fewer tests than usual may have stopped at a failure, and excusing that would pass those never run.
std::optional<std::string> short_run_problem(const Run& run, const Settings& settings);

// Whether every failure is excused, or those that are not fit the project's budget.
bool failures_are_tolerated(std::span<const JudgedFailure> failures, std::int64_t unnamed, const Settings& settings);

// Sets `answer.run.ok` from its problems and judged failures.
void conclude(RunAnswer& answer, const Settings& settings);

}  // namespace deflake::detectors
