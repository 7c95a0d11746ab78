#pragma once

#include "model/door/finding.hpp"
#include "model/flakes/past_failure.hpp"
#include "model/projects/project.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/verdicts/verdict.hpp"

// Whether a change is to blame for a flaky test, and for how long that stays with it.
namespace deflake::detectors {

// A finding, with the run that stood so to it.
struct PastFinding {
  DoorFinding finding;
  Run run;
};

// Of a change's findings, in the order of their runs, those that `run` has to answer for. They are its own job's.
std::map<TestId, DoorFinding> open_findings(std::span<const PastFinding> past, const Run& run);

// What is known of a test from outside the change.
struct TestPast {
  bool was_flaky = false;
  std::int64_t trunk_runs = 0;
  std::int64_t trunk_failures = 0;    // With the error that it has now.
  std::optional<std::string> waiver;  // Who gave it, and why.
};

// Whether the test flaked without this change, or is listed. One flake with another error than `now` is no history.
// The `flakes` are those of the change's mainline.
bool was_flaky_before(std::span<const PastFailure> flakes, const Quarantine& quarantine, SignatureId now,
                      const Run& run, const Project& project);

// A test without a `vetted` entry was not repeated. Where nothing is found or left to clear, there is no finding.
std::optional<DoorFinding> judge_at_the_door(const Run& run, const VettedTest* vetted, const DoorFinding* open,
                                             const TestPast& past, const Settings& settings);

// For a finding that blocks, with what has become known since.
void lift_if_excused(DoorFinding& finding, const TestPast& past);

// Whether the same repeats at the change's base could tell what history cannot.
bool needs_the_base(const DoorFinding& finding, const Settings& settings);

std::int64_t count_blocking(std::span<const DoorFinding> findings);
// Whether one of these blocks the change for this test.
bool is_stopped(const Test& test, std::span<const DoorFinding> findings);

}  // namespace deflake::detectors
