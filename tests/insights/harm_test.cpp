#include "insights/harm.hpp"

#include <string>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::insights::harm_test {

std::string outline(const Harm& harm) {
  return fmt::format("{} flaky, {} builds, {} ms", harm.flaky_failures, harm.builds_failed, harm.lost_ms);
}

// Its attempts took 5 ms.
JudgedFailure failed(Flakiness flakiness, Cause cause, bool excused, const char* attempts = "F") {
  return {{}, {.test = 1_test, .attempts = attempts, .duration_ms = 5, .flakiness = flakiness}, {cause, excused}};
}

const auto excused_flake = failed(Flakiness::flaky, Cause::flaky, true, "FP");
const auto late_flake = failed(Flakiness::flaky, Cause::new_failure, false);
const auto known_flake = failed(Flakiness::unsettled, Cause::known_flake, true);
const Run red{.duration_ms = 100};
const Run green{.duration_ms = 100, .ok = Ok::as_recorded(true)};

TEST_CASE("what a run's flakes cost the project and the test") {
  struct Row {
    const char* what;
    RunAnswer answer;
    const char* project;
    const char* test;
  };
  const auto* const none = "0 flaky, 0 builds, 0 ms";
  const auto* const attempts = "1 flaky, 0 builds, 5 ms";
  const auto* const build = "1 flaky, 1 builds, 105 ms";
  auto regression = failed(Flakiness::unsettled, Cause::new_failure, false);
  regression.failure.test = 2_test;
  const auto* const job = "1 flaky, 0 builds, 105 ms";
  auto rerun = failed(Flakiness::flaky, Cause::known_flake, true);
  rerun.failure.passed_in_suite = true;
  auto after_a_pass = rerun;
  after_a_pass.judgement.cause = Cause::flaky;
  auto of_machine = late_flake;
  of_machine.failure.infrastructure = "DNS";
  for (const auto& row : std::vector<Row>{
           {"an excused flake costs its attempts", {.run = green, .failures = {excused_flake}}, attempts, attempts},
           {"so does a known flake", {.run = green, .failures = {known_flake}}, attempts, attempts},
           {"one that blocked costs the build", {.run = red, .failures = {late_flake}}, build, build},
           {"once, in however many variants",
            {.run = red, .failures = {late_flake, late_flake}},
            "2 flaky, 1 builds, 110 ms",
            "2 flaky, 1 builds, 110 ms"},
           {"beside a regression the build was lost anyway",
            {.run = red, .failures = {late_flake, regression}},
            attempts,
            attempts},
           {"and beside a problem", {.run = red, .problems = {"crash"}, .failures = {late_flake}}, attempts, attempts},
           {"a green job that had to run again costs its time", {.run = green, .failures = {rerun}}, job, job},
           {"but not where it had passed before", {.run = green, .failures = {after_a_pass}}, attempts, attempts},
           {"and beside a failure without a name",
            {.run = {.unnamed_failures = 1, .duration_ms = 100}, .failures = {late_flake}},
            attempts,
            attempts},
           {"within the failure budget it blocked nothing",
            {.run = green, .failures = {late_flake}},
            attempts,
            attempts},
           {"a doubtful failure is no flake",
            {.run = red, .failures = {failed(Flakiness::doubtful, Cause::new_failure, false)}},
            none,
            none},
           {"nor is the machine's", {.run = red, .failures = {of_machine}}, none, none},
           {"an isolated run holds up nobody", {.run = {.isolated = true}, .failures = {late_flake}}, none, none}}) {
    INFO(row.what);
    const auto totals = totals_of(row.answer);
    CHECK(outline(totals.platform.activity.harm) == row.project);
    CHECK(outline(totals.tests.at(0).harm) == row.test);
  }
}

TEST_CASE("the failures of an incident or a replay are not counted for their tests") {
  RunAnswer answer{.run = red, .failures = {late_flake, late_flake}};
  answer.failures[0].failure.incident = IncidentId{1};
  answer.failures[1].failure.reliable = false;
  CHECK(totals_of(answer).tests.empty());
  CHECK(totals_of(answer).platform.activity.failed_runs == 1);
}

TEST_CASE("a build is saved where it is green, and would have been red without an excuse") {
  const auto saved = [](const Run& run, const JudgedFailure& failure) {
    return totals_of({.run = run, .failures = {failure}}).platform.activity.builds_saved;
  };
  CHECK(saved(green, known_flake) == 1);
  CHECK(saved({.exit_code = 1, .ok = Ok::as_recorded(true)}, excused_flake) == 1);
  CHECK(saved(green, excused_flake) == 0);
  CHECK(saved(red, known_flake) == 0);
  CHECK(saved({.isolated = true, .ok = Ok::as_recorded(true)}, known_flake) == 0);
  CHECK(saved(green, failed(Flakiness::unsettled, Cause::unstable, true)) == 0);
}

}  // namespace deflake::insights::harm_test
