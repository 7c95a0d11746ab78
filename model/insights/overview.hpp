#pragma once

#include "model/insights/harm.hpp"
#include "model/projects/settings.hpp"
#include "model/runs/platform.hpp"

namespace deflake {

struct PlatformStatus {
  std::string platform;
  RunId last_run;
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
  std::string last_good;  // Empty where it was not seen to pass, so that no commit is known to be at fault.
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
  std::int64_t overdue = 0;
};

}  // namespace deflake
