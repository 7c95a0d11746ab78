#include "detectors/flakes/comparing.hpp"

#include <chrono>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors::comparing_test {

TimePoint minute(std::int64_t count) { return TimePoint{std::chrono::minutes{count}}; }

TEST_CASE("a new result is compared with as few others as it can bear on") {
  struct Row {
    const char* what;
    CommitCounts before;
    TestResult result;
    Compare expected;
  };
  const CommitCounts failing{.failures = 1, .last_failure = minute(5)};
  const CommitCounts open{.passes = 1, .failures = 1, .last_failure = minute(5)};
  const CommitCounts settled{.passes = 1, .failures = 1, .last_failure = minute(5), .settled = true};
  for (auto row : std::vector<Row>{
           {"without a pass there is nothing to find", failing, {.attempts = "F"}, Compare::nothing},
           {"the first pass bears on every failure", failing, {.attempts = "P"}, Compare::all},
           {"another failure", settled, {.time = minute(6), .attempts = "F"}, Compare::newest},
           {"another pass, while a failure is in doubt", open, {.time = minute(6), .attempts = "P"}, Compare::newest},
           {"another pass, after known flakes", settled, {.time = minute(6), .attempts = "P"}, Compare::nothing},
           {"a late pass may split a streak", settled, {.time = minute(5), .attempts = "P"}, Compare::newest}}) {
    INFO(row.what);
    CHECK(count_result(row.before, row.result) == row.expected);
  }
}

TEST_CASE("commit counts take every attempt, and keep an incident's apart") {
  CommitCounts counts;
  count_result(counts, {.time = minute(7), .attempts = "FfP"});
  count_result(counts, {.time = minute(3), .attempts = "F", .machines_fault = true});
  count_result(counts, {.time = minute(9), .attempts = "pp"});
  CHECK(std::tie(counts.passes, counts.failures, counts.incident_failures) == std::tuple{3, 3, 1});
  CHECK(counts.last_failure == minute(7));
}

TEST_CASE("of 64 runs or more the newest 64 are compared, and the newer half may change") {
  const auto window_of = [](std::int64_t runs) {
    std::vector<TestResult> results;
    for (RunId id{1}; id.value <= runs; ++id) results.push_back({id});
    const auto window = keep_newest(results);
    return std::tuple{std::ssize(results), window.first.value, window.first_open.value};
  };
  CHECK(window_of(63) == std::tuple{63, 0, 0});
  CHECK(window_of(64) == std::tuple{64, 1, 32});
  CHECK(window_of(100) == std::tuple{64, 37, 68});
}

TEST_CASE("a pass revises the failure before it") {
  struct Row {
    const char* what;
    PastFailure failure;
    TestResult pass;
    RunId first_open;
    std::string_view expected;
  };
  const PastFailure failed{.failure = {.run = 1_run, .attempts = "F"}};
  const PastFailure known{
      .failure = {.run = 1_run, .attempts = "F", .flakiness = Flakiness::flaky, .passed_in_suite = true, .flakes = 1}};
  const TestResult pass{.run = 2_run, .attempts = "P"};
  for (const auto& row : std::vector<Row>{
           {"a rerun makes it a flake", failed, pass, {}, "changed gained settled"},
           {"a known flake is no news", known, pass, {}, "settled"},
           {"a leg of its pipeline may yet cast doubt",
            {.failure = failed.failure, .ci_run = "7"},
            pass,
            {},
            "changed gained"},
           {"a pass alone leaves a pass in the suite to be hoped for",
            failed,
            {.run = 2_run, .attempts = "p"},
            {},
            "changed gained"},
           {"another job's pass", failed, {.run = 2_run, .job = "other", .attempts = "P"}, {}, "changed doubtful"},
           {"no pass, as where it lies beyond the window", known, {.run = 2_run}, {}, ""},
           {"the last failure that is open", failed, pass, 1_run, "changed gained settled"},
           {"one that is only context", failed, pass, 2_run, "settled"}}) {
    INFO(row.what);
    const std::vector failures{row.failure};
    const auto revision =
        revise(failures, with_failures({{.run = 1_run, .attempts = "P"}, row.pass}, failures), row.first_open);
    CHECK(join_present({revision.changes.empty() ? "" : "changed", revision.gained ? "gained" : "",
                        revision.doubtful ? "doubtful" : "", revision.settled ? "settled" : ""},
                       " ") == row.expected);
  }
}

TEST_CASE("the reports call a failure flaky where it passed in its own job, or was taken for a known flake") {
  CHECK(is_flaky(Flakiness::flaky, Cause::new_flake));
  CHECK(is_flaky(Flakiness::unsettled, Cause::known_flake));
  CHECK_FALSE(is_flaky(Flakiness::doubtful, Cause::new_failure));
  CHECK_FALSE(is_flaky(Flakiness::unsettled, Cause::disabled));
}

}  // namespace deflake::detectors::comparing_test
