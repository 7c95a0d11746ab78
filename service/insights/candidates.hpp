#pragma once

#include "model/insights/ranking.hpp"
#include "model/trunk/streak.hpp"
#include "service/service.hpp"

// What the overview, the ranking and an owner's report all count. "" is every platform.
namespace deflake::service {

// Of the project's last so many days, which default to its window.
Day first_day_of(const Project& project, std::optional<std::int64_t> days);

std::vector<TrunkStreak> breakages(Transaction& db, const std::string& platform);

// The tests that flaked in the period, are broken on trunk, or are listed or held by their own name.
std::vector<Ranked> tests_to_rank(Transaction& db, const std::string& platform, Day first_day, TimePoint now);

struct JointHarm {
  Harm harm;                 // A job that several of the tests lost counts once.
  std::vector<Run> blocked;  // The builds that they failed.
};
// Without `with_blocked` it looks only at the runs that the tests share.
JointHarm joint_harm(Transaction& db, std::span<const Ranked> tests, const std::string& platform, Day first_day,
                     bool with_blocked);

}  // namespace deflake::service
