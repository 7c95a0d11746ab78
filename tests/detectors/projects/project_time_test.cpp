#include "detectors/projects/project_time.hpp"

#include <chrono>
#include <optional>

#include "tests/support/catch.hpp"

namespace deflake::detectors::project_time_test {

using std::chrono::days;

TEST_CASE("project time only moves on, and counts the days with runs") {
  Project project;
  CHECK(advance_time(project, TimePoint{days{10}}));
  CHECK_FALSE(advance_time(project, TimePoint{days{11}} - Duration{1}));
  CHECK(advance_time(project, TimePoint{days{300}}));
  CHECK_FALSE(advance_time(project, TimePoint{days{20}}));
  CHECK((project.days == 2 && project.time == TimePoint{days{300}}));
}

TEST_CASE("how far back presence, track records and detail reach") {
  CHECK(first_day_present({.days = 31}) == 1);
  CHECK(oldest_record_kept({.time = TimePoint{days{100}}}) == TimePoint{days{44}});
  CHECK(days_of_detail({}) == 90);
  CHECK(days_of_detail({.retention_days = 3}) == 15);
  CHECK_FALSE(days_of_detail({.retention_days = std::nullopt}));
}

}  // namespace deflake::detectors::project_time_test
