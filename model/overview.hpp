#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/quarantine.hpp"
#include "model/run.hpp"
#include "model/settings.hpp"
#include "model/test.hpp"
#include "model/time.hpp"

namespace deflake {

// Counted from 1970, in UTC.
using Day = std::int64_t;
inline Day day_of(TimePoint time) { return std::chrono::floor<std::chrono::days>(time).time_since_epoch().count(); }
inline TimePoint start_of(Day day) { return TimePoint{std::chrono::days{day}}; }

// What flakes cost. docs/pages.md defines each figure.
struct Harm {
  std::int64_t flaky_failures = 0;
  std::int64_t builds_failed = 0;
  std::int64_t lost_ms = 0;

  Harm& operator+=(const Harm& other) {
    flaky_failures += other.flaky_failures;
    builds_failed += other.builds_failed;
    lost_ms += other.lost_ms;
    return *this;
  }
};

struct Activity {
  std::int64_t runs = 0;
  std::int64_t failed_runs = 0;
  std::int64_t builds_saved = 0;
  Counts results;
  Harm harm;

  Activity& operator+=(const Activity& other) {
    runs += other.runs;
    failed_runs += other.failed_runs;
    builds_saved += other.builds_saved;
    results += other.results;
    harm += other.harm;
    return *this;
  }
};

struct PlatformDay {
  Day day = 0;
  std::string platform;
  Activity activity;
};

struct TestDay {
  Day day = 0;
  TestId test = 0;
  std::string platform;
  Harm harm;
  TimePoint last_failure;
};

struct PlatformStatus {
  std::string platform;
  RunId last_run = 0;
  TimePoint last_time;
  bool behind = false;  // The others have long reported without it.
  Activity activity;

  bool is_silent_at(TimePoint time, const Settings& settings) const {
    return time - last_time > std::chrono::hours{settings.silence_hours};
  }
};

struct BrokenTest {
  Test test;
  Platforms platforms;
  std::string first_bad;
  std::int64_t commits = 0;
  TimePoint since;
};

enum class Trend { better, steady, worse };
constexpr auto names_of(Trend /*unused*/) { return std::to_array<std::string_view>({"better", "steady", "worse"}); }

struct Overview {
  std::string description;
  Day first_day = 0;
  std::vector<Activity> days;
  Activity total;
  Activity previous;  // Over as many days before.
  std::optional<Trend> trend;
  std::vector<PlatformStatus> platforms;
  std::vector<BrokenTest> broken;
  std::int64_t disabled = 0;
  std::int64_t held = 0;
};

// The last that applies.
enum class TestState { flaky, held, disabled, broken };
constexpr auto names_of(TestState /*unused*/) {
  return std::to_array<std::string_view>({"flaky", "held", "disabled", "broken"});
}

// How many of a family's tests have this value in this place of their parameters, and how many of those are ranked.
struct ParameterValue {
  std::size_t position = 0;
  std::string value;
  std::int64_t failing = 0;
  std::int64_t tests = 0;
};

// A test, or with members a family, whose `test` has no id and the name that they share.
struct Ranked {
  Test test;
  TestState state = TestState::flaky;
  Platforms platforms;
  Owners owners;
  Harm harm;
  std::optional<TimePoint> last_failure;
  std::map<Day, std::int64_t> daily;  // Flaky failures.

  std::vector<Ranked> members;
  std::int64_t family_size = 0;  // With the parameter sets that pass.
  std::vector<ParameterValue> values;
};

enum class RankOrder { harm, time, failures, recent };
constexpr auto names_of(RankOrder /*unused*/) {
  return std::to_array<std::string_view>({"harm", "time", "failures", "recent"});
}

// Empty text and absent values filter nothing.
struct RankingQuery {
  std::string platform;
  std::optional<std::int64_t> days;
  std::string text;
  std::string owner;
  std::optional<TestState> state;
  RankOrder order = RankOrder::harm;
  bool fold = true;
  std::int64_t offset = 0;
  std::int64_t limit = 100;
};

struct Ranking {
  Day first_day = 0;
  Day last_day = 0;
  std::vector<Ranked> items;
  std::optional<std::string> next;
  std::int64_t tests = 0;  // On all pages.
  Owners owners;           // Of any ranked test, whatever the filters but the platform.
};

}  // namespace deflake
