#pragma once

#include <array>
#include <map>

#include "model/insights/harm.hpp"
#include "model/runs/platform.hpp"
#include "model/runs/test.hpp"

namespace deflake {

// The last that applies.
enum class TestState { flaky, held, disabled, broken };
constexpr auto names_of(TestState /*unused*/) {
  return std::to_array<std::string_view>({"flaky", "held", "disabled", "broken"});
}

// How many of a family's tests have this value in this position of their parameters, and how many of those are ranked.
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
  std::optional<TimePoint> listed_since;
  bool overdue = false;

  std::vector<Ranked> members;
  std::int64_t family_size = 0;  // With the parameter sets that pass.
  std::vector<ParameterValue> values;

  void note_listed(TimePoint since, bool is_overdue) {
    listed_since = std::min(listed_since.value_or(since), since);
    overdue |= is_overdue;
  }
};

enum class RankOrder { harm, time, failures, recent, age };
constexpr auto names_of(RankOrder /*unused*/) {
  return std::to_array<std::string_view>({"harm", "time", "failures", "recent", "age"});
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
